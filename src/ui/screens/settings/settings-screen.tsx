import type { VNode } from "preact";
import { Facts, Note, Section } from "../../components/blocks.js";
import { Button } from "../../components/button.js";
import { Segments } from "../../components/fields.js";
import { isOwner, isPerson, useHouse } from "../../state/house.js";
import { openSheet } from "../../state/overlays.js";
import { chosenUnit, temperatureUnit } from "../../state/preferences.js";
import { useStore } from "../../state/store.js";
import { ROLES } from "../../words/requests.js";
import { ChannelsSection } from "./channels-section.js";
import { NoticesSection } from "./notices-section.js";
import { PasskeySection } from "./passkey-section.js";
import { PeopleSection, RevokeSheet } from "./people-section.js";

export function SettingsScreen(): VNode {
  const { me, timezone, public_url } = useHouse();
  useStore(chosenUnit);
  const units = (
    <Segments
      label="Temperatures"
      value={temperatureUnit()}
      options={[
        ["celsius", "°C"],
        ["fahrenheit", "°F"],
      ]}
      onChange={(unit) => chosenUnit.set(unit)}
    />
  );
  return (
    <div class="page">
      {!isSecureContext && (
        <Note tone="warn">
          This page is on plain HTTP, so passkeys, notifications and installing the app are not available.
          Everything else works.{" "}
          {public_url?.startsWith("https:")
            ? `For those, pair this phone at ${public_url}.`
            : "For those, your home server needs HTTPS."}
        </Note>
      )}
      <Section title="This phone">
        <div class="card padded">
          <Facts
            facts={[
              ["Paired as", `${me.name} · ${ROLES[me.role]}`],
              ["Times are shown for", timezone.replaceAll("_", " ")],
              ["Temperatures", units],
            ]}
          />
        </div>
      </Section>
      <ChannelsSection />
      {isPerson() && <NoticesSection />}
      {isPerson() && <PasskeySection />}
      {isOwner() && <PeopleSection />}
      <Button onPress={() => openSheet(<RevokeSheet name={me.name} />)}>Sign out</Button>
    </div>
  );
}
