name: Acknowledge a ticket
note: The triage example, embedded as one cell, assigns a ticket, and an agent tells the customer what happens next.

interface:
  inputs: {ticket: ticket.text}
  outputs: {label: triage.label, reply: acknowledge.out}

cells:
  - id: ticket
    kind: input
    outputs: {text: text}

  # The child's interface gives this cell its ports. Loading puts the child's
  # digest in place of the path, so a receipt pins the version that ran.
  - id: triage
    kind: organism
    manifest: triage.morphogen.json
    with: {ticket: ticket.text}

  - id: acknowledge
    kind: agent
    with:
      ticket: ticket.text
      team: {from: triage.assignment, select: value.team}
      hours: {from: triage.assignment, select: value.replyWithinHours}
    prompt: Tell the customer which team has the ticket, and within how many hours it will reply. Promise nothing else.
    output: text
