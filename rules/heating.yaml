# Rules only ask. The door decides each request by the files in policies/.
# Weeks, holidays, open windows and frost need no rule: rooms see to those themselves.

# A `while` rule borrows a value. When its condition ends, the room is back on its week.
- id: guests
  description: Keep the bathroom warm all day for guests
  while: home.guests.value && now.hour >= 7 && now.hour < 22
  then:
    - { action: room.set, device: bathroom, params: { setpoint: 22 } }

- id: cold_evening
  description: A degree more in the living room on a freezing evening
  when: { at: "18:00" }
  if: home.outdoors.temperature < 0
  then:
    - { action: room.set, device: living_room, params: { setpoint: 22 } }
