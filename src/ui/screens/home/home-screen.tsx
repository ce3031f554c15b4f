import type { VNode } from "preact";
import { Section } from "../../components/blocks.js";
import { useHouse } from "../../state/house.js";
import { RoomRow } from "../rooms/room-row.js";
import { FirstSteps } from "../setup/first-steps.js";
import { DeviceRow } from "./device-row.js";
import { PlaceRow } from "./place-row.js";
import { placesOf } from "./places.js";
import { StatusChips } from "./status-chips.js";
import { UndoDock } from "./undo-dock.js";

export function HomeScreen(): VNode {
  const { devices, climate } = useHouse();
  const places = placesOf(climate.rooms, devices);
  const folded = places.filter((place) => place.folded);
  return (
    <>
      <div class="page wide">
        <StatusChips />
        <FirstSteps />
        {climate.rooms.length > 0 && (
          <ul class="rooms" aria-label="Rooms">
            {climate.rooms.map((room) => (
              <RoomRow key={room.id} room={room} />
            ))}
          </ul>
        )}
        <div class="columns">
          {places.map(
            (place) =>
              !place.folded && (
                <Section key={place.title} title={place.title}>
                  <ul class="card list">
                    {place.devices.map((device) => (
                      <DeviceRow key={device.id} device={device} />
                    ))}
                  </ul>
                </Section>
              ),
          )}
          {folded.length > 0 && (
            <Section title={climate.rooms.length > 0 ? "Elsewhere" : "Places"}>
              <div class="card list">
                {folded.map((place) => (
                  <PlaceRow key={place.title} place={place} />
                ))}
              </div>
            </Section>
          )}
        </div>
      </div>
      <UndoDock />
    </>
  );
}
