import { implement } from "../../model/api.js";
import type { Command } from "../../model/command.js";
import type { DoorControls, DoorView } from "../../model/door.js";
import { READERS } from "../../model/source.js";
import { maySee } from "../audience.js";

export function allowanceCommands({ view, controls }: { view: DoorView; controls: DoorControls }): Command[] {
  return [
    implement("offer.list", {
      summary: "List what agents have earned, and an owner has yet to give",
      route: { method: "GET", path: "/v1/offers" },
      roles: READERS,
      run: (_, caller) => ({ offers: view.offers().filter((offer) => maySee(caller, offer)) }),
    }),
    implement("offer.accept", {
      summary: "Turn an offer into an allowance for 90 days",
      route: { method: "POST", path: "/v1/offers/:id/accept" },
      roles: ["owner"],
      run: ({ id }, caller) => controls.acceptOffer(caller, id),
    }),
    implement("offer.decline", {
      summary: "Decline an offer, so that it must be earned again",
      route: { method: "POST", path: "/v1/offers/:id/decline" },
      roles: ["owner"],
      run: ({ id }, caller) => controls.declineOffer(caller, id).then(() => ({})),
    }),
    implement("allowance.list", {
      summary: "List the allowances in force",
      route: { method: "GET", path: "/v1/allowances" },
      roles: READERS,
      run: (_, caller) => ({ allowances: view.allowances().filter((one) => maySee(caller, one)) }),
    }),
    implement("allowance.end", {
      summary: "End an allowance",
      route: { method: "DELETE", path: "/v1/allowances/:id" },
      roles: ["owner"],
      run: ({ id }, caller) => controls.endAllowance(caller, id).then(() => ({})),
    }),
  ];
}
