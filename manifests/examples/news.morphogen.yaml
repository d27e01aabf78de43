name: Summarise only what is new
note: Each post is summarised once, and a slot keyed by its id keeps later runs from paying for it again.

interface:
  inputs: {posts: feed.posts}
  outputs: {new: posts.summary}

cells:
  - id: feed
    kind: input
    outputs: {posts: json}

  - id: posts
    kind: each
    with: {post: feed.posts}
    over: post
    maxItems: 16
    manifest:
      interface:
        inputs: {post: item.post}
        outputs: {summary: remember.data}
      cells:
        - id: item
          kind: input
          outputs:
            post: {type: json, schema: {type: object, required: [id, text]}}

        # Items with different keys run in parallel. Those with the same key take
        # turns, so a post that is listed twice is summarised once.
        - id: recall
          kind: slot
          name: summaries
          mode: read
          default: null
          with:
            key: {from: item.post, select: value.id}

        - id: summarise
          kind: agent
          with:
            text: {from: item.post, select: value.text}
            known: {from: recall.data, when: value == null}
          view: {inputs: [text]} # known decides whether the cell runs, and the model does not see it
          prompt: Summarise this post in at most ten words.
          output: text

        - id: remember
          kind: slot
          name: summaries
          mode: write
          with:
            key: {from: item.post, select: value.id}
            data: summarise.out
