import type { ComponentChildren, VNode } from "preact";
import type { Allowance, Offer, Terms } from "../../model/allowance.js";
import { offerQuestion, rateAllowed, termsWords, valuesAllowed } from "../../model/words/allowances.js";
import { capitalise } from "../../model/words/names.js";
import { Facts, Row, Section } from "../components/blocks.js";
import { Button } from "../components/button.js";
import { confirmFirst } from "../components/sheet.js";
import { useAnswer } from "../link/hooks.js";
import { call } from "../link/link.js";
import { isOwner } from "../state/house.js";
import { wording } from "../words/wording.js";

interface CardProps {
  terms: Terms;
  detail: string;
  children: ComponentChildren;
}

function TermsCard({ terms, detail, children }: CardProps): VNode {
  const name = wording.device(terms.device);
  return (
    <article class="card padded stack tight" aria-label={name}>
      <Row icon="spark" tone="good" title={name} detail={detail} />
      <Facts
        facts={[
          ["Values", capitalise(valuesAllowed(terms, wording))],
          ["At most", rateAllowed(terms, wording)],
        ]}
      />
      {children}
    </article>
  );
}

function OfferCard({ offer }: { offer: Offer }): VNode {
  const { id, source } = offer;
  const askToAccept = (): void =>
    confirmFirst({
      title: `Let ${wording.source(source)} do this by itself?`,
      consequence: `${termsWords(offer, wording)} It lasts 90 days, or until somebody undoes one of these changes.`,
      confirm: "Allow",
      onConfirm: () => call("offer.accept", { id }),
    });
  const askToDecline = (): void =>
    confirmFirst({
      title: "Keep asking?",
      consequence: "The offer goes, and comes back only if it is earned again.",
      confirm: "Keep asking",
      onConfirm: () => call("offer.decline", { id }),
    });
  return (
    <TermsCard terms={offer} detail={offerQuestion(offer, wording)}>
      {isOwner() ? (
        <>
          <Button look="primary" onPress={askToAccept}>
            Allow for 90 days
          </Button>
          <Button onPress={askToDecline}>Keep asking</Button>
        </>
      ) : (
        <small>Only an owner can answer this.</small>
      )}
    </TermsCard>
  );
}

function AllowanceCard({ allowance }: { allowance: Allowance }): VNode {
  const { id, source, by, until } = allowance;
  const who = capitalise(wording.source(source));
  const askToEnd = (): void =>
    confirmFirst({
      title: "End this allowance?",
      consequence: `${who} asks first again, and has to earn a new offer.`,
      confirm: "End it",
      look: "danger",
      onConfirm: () => call("allowance.end", { id }),
    });
  const detail = `${who} need not ask until ${wording.format(until, "date")}. Allowed by ${wording.person(by)}.`;
  return (
    <TermsCard terms={allowance} detail={detail}>
      {isOwner() && <Button onPress={askToEnd}>End this allowance</Button>}
    </TermsCard>
  );
}

export function Allowances(): VNode {
  const { offers = [] } = useAnswer("offer.list", {}, "snapshot.stale").answer ?? {};
  const { allowances = [] } = useAnswer("allowance.list", {}, "snapshot.stale").answer ?? {};
  return (
    <>
      {offers.length > 0 && (
        <Section title="Offers">
          {offers.map((offer) => (
            <OfferCard key={offer.id} offer={offer} />
          ))}
        </Section>
      )}
      {allowances.length > 0 && (
        <Section title="Allowed without asking">
          {allowances.map((allowance) => (
            <AllowanceCard key={allowance.id} allowance={allowance} />
          ))}
        </Section>
      )}
    </>
  );
}
