# Actions that command no device by themselves. Whatever they lead to is a new request,
# which the door decides like any other. So they need no rehearsal.

actions:
  # A house variable, such as "guests".
  variable.set:
    tier: 1
    undo: restore
    dry_run: false
    params:
      value: {}
    sources:
      agent: { tier: 3 } # Rules act on variables, with wider bounds than an agent has.

  # "Warm the office at 8 tomorrow."
  schedule.add:
    tier: 1
    undo: restore
    dry_run: false
    params:
      at: { type: string, required: true }
      request: { required: true }

  # Calls one off. Another source's takes a person's word.
  schedule.cancel:
    tier: 1
    undo: restore
    dry_run: false
    params:
      id: { type: string, required: true }

  # "From now on, 18 at ten." An owner reads the drafted rule and its replay first.
  rule.add:
    tier: 3
    params:
      yaml: { type: string, required: true }
      replay: { type: string, required: true }

  # Changes or removes a rule, never a protective one. An owner reads it as before and after.
  rule.change:
    tier: 3
    params:
      rule: { type: string, required: true }
      before: { type: string, required: true }
      after: { type: string, required: true }
      replay: { type: string, required: true }

  # What the agent wants to remember.
  note.write:
    tier: 1
    undo: restore
    dry_run: false
    params:
      text: { type: string, required: true }
  note.revise:
    tier: 1
    undo: restore
    dry_run: false
    params:
      id: { type: string, required: true }
      text: { type: string }

  # Goals for the planner: "battery full by 5", "three hours of hot water by 6", "21 degrees by 7".
  goal.battery:
    tier: 1
    undo: restore
    dry_run: false
    params:
      soc: { min: 0, max: 100, required: true }
      by: { type: string, required: true }
  goal.plug:
    tier: 1
    undo: restore
    dry_run: false
    params:
      device: { type: string, required: true }
      duration: { type: string, required: true }
      by: { type: string, required: true }
  goal.room:
    tier: 1
    undo: restore
    dry_run: false
    params:
      device: { type: string, required: true }
      temperature: { min: 16, max: 23, required: true }
      by: { type: string, required: true }
  goal.cancel:
    tier: 1
    undo: restore
    dry_run: false
    params:
      device: { type: string, required: true }
