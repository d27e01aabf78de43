name: Answer from order data
note: An agent looks up an order and then its parcel, with two read-only tools, to answer a customer's question.

interface:
  inputs: {question: customer.question}
  outputs: {answer: answer.out}

cells:
  - id: customer
    kind: input
    outputs: {question: text}

  - id: answer
    kind: agent
    with: {question: customer.question}
    prompt: Answer the customer. Use the tools for facts, and say so if they do not have the answer.
    # A manifest only names tools. The host defines them: see orders.tools.json.
    tools: [find-order, track-parcel]
    # Each turn is one model call, which ends in a tool call or in the answer.
    budget: {maxTurns: 4}
    output: text
