name: Score many reviews
note: A model scores product reviews in parallel, and a review that cannot be scored is reported without failing the rest.

interface:
  inputs: {reviews: batch.reviews}
  outputs: {summary: summary.out}

# A run makes 16 model calls unless it is allowed more.
budgets: {maxAgentCalls: 50}

cells:
  - id: batch
    kind: input
    outputs:
      reviews: {type: json, schema: {type: array, items: {type: string}}}

  - id: scored
    kind: each
    with: {review: batch.reviews}
    over: review
    maxItems: 50
    concurrency: 4
    onError: continue
    manifest:
      interface:
        inputs: {review: item.review}
        outputs: {stars: score.out}
      cells:
        - id: item
          kind: input
          outputs: {review: text}

        - id: score
          kind: agent
          with: {review: item.review}
          prompt: How many stars would the writer of this review give?
          output: {kind: json, schema: {type: integer, minimum: 1, maximum: 5}}

  - id: summary
    kind: expr
    # stars has a value for each item that gave one. results has an entry for every item.
    with: {reviews: batch.reviews, stars: scored.stars, results: scored.results}
    expr: |
      {
        'scored': size(stars),
        'average': size(stars) == 0 ? null : round(sum(stars) / size(stars), 1),
        'unscored': results.filter(r, r.status == 'failed').map(r, reviews[r.index])
      }
