import type { ComponentChildren, VNode } from "preact";
import type { Loaded } from "../link/hooks.js";
import type { Tone } from "../state/overlays.js";
import type { Status } from "../words/outcomes.js";
import { Icon, type IconName } from "./icon.js";

// The small pieces that every screen is built from.

interface Parent {
  children?: ComponentChildren;
}

export function Section({
  title,
  tools,
  children,
}: Parent & { title: string; tools?: ComponentChildren }): VNode {
  return (
    <section class="section">
      <header>
        <h2>{title}</h2>
        {tools}
      </header>
      {children}
    </section>
  );
}

export function Badge({ label, tone, icon }: Status): VNode {
  return (
    <span class="badge" data-tone={tone}>
      <Icon name={icon} />
      {label}
    </span>
  );
}

export function Note({
  tone = "quiet",
  icon = "info",
  children,
}: Parent & { tone?: Tone; icon?: IconName }): VNode {
  return (
    <div class="note" data-tone={tone}>
      <Icon name={icon} />
      <div>{children}</div>
    </div>
  );
}

export function Empty({ icon, title, children }: Parent & { icon: IconName; title: string }): VNode {
  return (
    <div class="empty">
      <Disc icon={icon} />
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export function Disc({ icon, tone }: { icon: IconName; tone?: Tone | "warm" }): VNode {
  return (
    <span class="disc" data-tone={tone}>
      <Icon name={icon} />
    </span>
  );
}

interface RowProps extends Parent {
  icon?: IconName;
  tone?: Tone | "warm";
  title: string;
  detail?: ComponentChildren;
}

/** A line of a list: a picture, two lines of words, and at the end whatever can be done about it. */
export function Row({ icon, tone, title, detail, children }: RowProps): VNode {
  return (
    <span class="row">
      {icon && <Disc icon={icon} tone={tone} />}
      <span class="row-words">
        <strong>{title}</strong>
        {detail && <small>{detail}</small>}
      </span>
      {children}
    </span>
  );
}

export function LinkRow({ href, ...row }: RowProps & { href: string }): VNode {
  return (
    <a class="tappable" href={href}>
      <Row {...row}>
        <Icon name="chevron" />
      </Row>
    </a>
  );
}

export function Facts({ facts }: { facts: readonly (readonly [string, ComponentChildren])[] }): VNode {
  return (
    <dl class="facts">
      {facts.map(([term, value], place) => (
        <div key={`${place} ${term}`}>
          <dt>{term}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Stands in for an answer that has not come. */
export function Awaiting({ problem }: Pick<Loaded<unknown>, "problem">): VNode {
  return problem ? <Note tone="bad">{problem}</Note> : <p class="loading">Loading…</p>;
}
