import ipaddr from "ipaddr.js";
import { z } from "zod";

// Lists of what is allowed, never of what is forbidden: a spelling that nobody foresaw then fails to match.
// Nothing here resolves a name or follows a redirect.

const HOST_NAME = /^[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*$/;
const MAX_URL_LENGTH = 8192;
/** Allows no `%`, `!` or double quotes before the `@`, since some mail servers read those as a route to another domain. */
const ADDRESS = /^([\w+'=.-]{1,64})@([a-z0-9.-]{1,253})$/i;

/** One spelling for each host: a lower-case ASCII name with no final dot, or a plain IP address. */
function canonicalHost(written: string): string | undefined {
  const bracketed = ipaddr.IPv6.isValid(written) ? `[${written}]` : written;
  if (/[\s/\\?#@]|:[^\]]*$/.test(bracketed)) return undefined;
  // Read as http, because `URL` leaves the host of a scheme that it does not know as it was typed.
  const host = URL.parse(`http://${bracketed}`)?.hostname.replace(/^\[|[\].]$/g, "") ?? "";
  if (ipaddr.isValid(host)) return ipaddr.process(host).toString();
  return HOST_NAME.test(host) ? host : undefined;
}

const host = z
  .string()
  .refine(canonicalHost, 'must be a bare host such as example.org, with no scheme, port, path or "*"');

const subdomains = z
  .boolean()
  .optional()
  .describe("Also allow every name that ends in a dot and a listed one");

function isPlainRange(range: string): boolean {
  return ipaddr.IPv4.isValidCIDRFourPartDecimal(range) || ipaddr.IPv6.isValidCIDR(range);
}

export const urlRule = z
  .strictObject({
    hosts: z.array(host).min(1).optional(),
    subdomains,
    cidrs: z
      .array(z.string().refine(isPlainRange, "must be a range such as 192.168.1.0/24"))
      .min(1)
      .optional()
      .describe("Ranges for URLs that hold an IP address. Names are not resolved"),
    schemes: z
      .array(z.string().regex(/^[a-z][a-z0-9+.-]*$/i, 'must be a scheme such as https, with no "://"'))
      .min(1)
      .optional()
      .describe("Left out, https alone"),
    ports: z.array(z.int().min(1).max(65535)).optional().describe("Allowed besides the scheme's own port"),
  })
  .refine(({ hosts, cidrs }) => hosts ?? cidrs, 'needs "hosts" or "cidrs", or nothing can pass');
export type UrlRule = z.infer<typeof urlRule>;

export const emailRule = z
  .strictObject({
    addresses: z
      .array(z.string().refine(canonicalAddress, "must be one plain address such as name@example.org"))
      .min(1)
      .optional(),
    domains: z.array(host).min(1).optional(),
    subdomains,
  })
  .refine(
    ({ addresses, domains }) => addresses ?? domains,
    'needs "addresses" or "domains", or nothing can pass',
  );
export type EmailRule = z.infer<typeof emailRule>;

function isListed(given: string, listed: readonly string[] = [], withSubdomains = false): boolean {
  return listed
    .map(canonicalHost)
    .some((name) => given === name || (name && withSubdomains && given.endsWith(`.${name}`)));
}

function isInRanges(given: string, ranges: readonly string[] = []): boolean {
  if (!ipaddr.isValid(given)) return false;
  const address = ipaddr.parse(given);
  return ranges
    .map((range) => ipaddr.parseCIDR(range))
    .some((range) => range[0].kind() === address.kind() && address.match(range));
}

/** Parsers disagree on where the host is in a URL with a backslash, a space or a user name, so none passes. */
function plainUrl(given: string): URL | undefined {
  const isPlain =
    given.length <= MAX_URL_LENGTH &&
    /^[a-z][a-z0-9+.-]*:\/\/[^/?#@]+([/?#]|$)/i.test(given) &&
    !/[\\\s\p{Cc}]/u.test(given);
  return (isPlain && URL.parse(given)) || undefined;
}

/** The end of a sentence on what is wrong with a URL, if anything is. */
export function urlFault(given: string, rule: UrlRule): string | undefined {
  const url = plainUrl(given);
  const target = url && canonicalHost(url.hostname);
  if (!url || !target) return "is not a plain URL, with a scheme and a host and no user name";
  const schemes = (rule.schemes ?? ["https"]).map((scheme) => scheme.toLowerCase());
  if (!schemes.includes(url.protocol.slice(0, -1))) return `does not use ${schemes.join(" or ")}`;
  if (!isListed(target, rule.hosts, rule.subdomains) && !isInRanges(target, rule.cidrs))
    return `is not at a listed destination: ${describeUrlRule(rule)}`;
  if (url.port && !rule.ports?.includes(Number(url.port)))
    return `uses port ${url.port}, which is not listed`;
  return undefined;
}

function canonicalAddress(written: string): string | undefined {
  const [, mailbox, domain] = ADDRESS.exec(written) ?? [];
  const name = domain && canonicalHost(domain);
  return mailbox && name ? `${mailbox.toLowerCase()}@${name}` : undefined;
}

/** The end of a sentence on what is wrong with an email address, if anything is. */
export function emailFault(given: string, rule: EmailRule): string | undefined {
  const address = canonicalAddress(given);
  if (!address) return "is not one plain email address";
  const domain = address.slice(address.indexOf("@") + 1);
  const isAllowed =
    rule.addresses?.map(canonicalAddress).includes(address) ||
    isListed(domain, rule.domains, rule.subdomains);
  return isAllowed ? undefined : `is not a listed destination: ${describeEmailRule(rule)}`;
}

function withWildcards(names: readonly string[] = [], withSubdomains = false): string[] {
  return names.flatMap((name) => (withSubdomains ? [name, `*.${name}`] : name));
}

export function describeUrlRule(rule: UrlRule): string {
  return [...withWildcards(rule.hosts, rule.subdomains), ...(rule.cidrs ?? [])].join(", ");
}

export function describeEmailRule(rule: EmailRule): string {
  const domains = withWildcards(rule.domains, rule.subdomains).map((domain) => `anyone at ${domain}`);
  return [...(rule.addresses ?? []), ...domains].join(", ");
}
