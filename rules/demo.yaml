# So that a visitor always has something to undo, or to see waiting under the kill switch.
- id: restless_lamp
  description: Change the lamp twice a minute
  when: { cron: "*/30 * * * * *" } # With six fields, the first is seconds.
  then:
    - action: light.set
      device: lamp
      params: { on: true, brightness: { expr: "home.lamp.brightness > 50 ? 40 : 80" } }
