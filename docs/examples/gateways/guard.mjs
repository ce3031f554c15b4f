import { Gateway, RefusedError } from "hearthgate";

const gateway = new Gateway({ url: process.env.HEARTHGATE_URL, token: process.env.HEARTHGATE_TOKEN });
const params = { amount_eur: 49.99, payee: "Chimney sweep" };

try {
  await gateway.guard(
    { action: "mcp.shop.send_payment", params, reason: "The yearly visit" },
    () => console.log(`Paying ${params.amount_eur}`), // Your own sending goes here.
    { waitMs: 10 * 60_000 },
  );
} catch (error) {
  if (!(error instanceof RefusedError)) throw error;
  console.log(error.message);
}
