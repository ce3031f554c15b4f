import axe from "axe-core";
import type { Page } from "playwright-core";
import { DESKTOP, PHONE } from "./chromium.mjs";

/** What axe finds, a page wider than the screen, a control under 44 px high, and words that are meant for programs. */
function faultsOf(page: Page) {
  return page.evaluate(async () => {
    const { violations } = await (window as unknown as { axe: typeof axe }).axe.run({
      resultTypes: ["violations"],
    });
    const controls = [...document.querySelectorAll<HTMLElement>("a, button, input, select, summary")];
    const words = [...document.body.querySelectorAll(":not(code, pre)")]
      .flatMap(({ childNodes }) => [...childNodes].flatMap(({ nodeValue }) => nodeValue ?? []))
      .join(" ");
    return [
      ...(words.match(/\w+_\w+|[{}]|\*\*|\b\d+m?s\b|\d{4}-\d\d-\d\d/g) ?? []).map((raw) => `raw: ${raw}`),
      ...violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
      ...controls.flatMap((one) =>
        one.checkVisibility() && one.offsetHeight < 44 ? `small: ${one.outerHTML}` : [],
      ),
      ...(document.documentElement.scrollWidth > screen.width ? ["too wide"] : []),
    ];
  });
}

/** Words of a control that are broken or cut, neighbours that touch, and a page that scrolls sideways. */
function crampedOn(page: Page) {
  return page.evaluate(() => {
    const front = document.querySelector("dialog") ?? document.body;
    const all = (selector: string) =>
      [...front.querySelectorAll<HTMLElement>(selector)].filter((one) => one.checkVisibility());
    function wordsIn(element: Element): Range[] {
      return [...element.childNodes].flatMap((node) => {
        if (node instanceof Element) return node.matches(".unseen") ? [] : wordsIn(node);
        return [...(node.textContent ?? "").matchAll(/[\p{L}\d.°%]+/gu)].map(({ index, 0: word }) => {
          const range = new Range();
          range.setStart(node, index);
          range.setEnd(node, index + word.length);
          return range;
        });
      });
    }
    function isCut(select: HTMLElement) {
      const pen = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
      const { font, paddingLeft, paddingRight } = getComputedStyle(select);
      pen.font = font;
      const room = select.clientWidth - Number.parseFloat(paddingLeft) - Number.parseFloat(paddingRight);
      return pen.measureText((select as HTMLSelectElement).selectedOptions[0]?.text ?? "").width > room + 1;
    }
    const cramped = all(".button, .segments, .badge, nav a, output").flatMap((control) => {
      const { left, right } = control.getBoundingClientRect();
      return wordsIn(control).flatMap((word) => {
        const box = word.getBoundingClientRect();
        if (word.getClientRects().length > 1) return `broken: ${word}`;
        const touches = box.width > 0 && (box.left < left + 1 || box.right > right - 1);
        return touches && !control.matches(".slider output") ? `no room around: ${word}` : [];
      });
    });
    const scroller = document.querySelector("dialog") ?? document.documentElement;
    return [
      ...cramped,
      ...all("select").flatMap((select) => (isCut(select) ? `cut: ${select.textContent}` : [])),
      ...(scroller.scrollWidth > screen.width ? ["too wide"] : []),
    ];
  });
}

function setTextSize(page: Page, size: string) {
  return page.evaluate((size) => document.documentElement.style.setProperty("font-size", size), size);
}

/** What is wrong with the screen as it stands: dark on a desktop, light on a phone, and in large text. */
export async function flawsOf(page: Page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const flaws = [];
  for (const [{ viewport }, colorScheme] of [
    [DESKTOP, "dark"],
    [PHONE, "light"],
  ] as const) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    flaws.push(...(await faultsOf(page)).map((fault) => `${colorScheme}: ${fault}`));
  }
  for (const size of ["200%", "100%"]) {
    await setTextSize(page, size);
    flaws.push(...(await crampedOn(page)).map((fault) => `text at ${size}: ${fault}`));
  }
  return flaws;
}
