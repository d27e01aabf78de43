name: Headline with a fallback
note: A model writes a short headline, and if it fails for any reason the article's first words stand in.

interface:
  inputs: {article: article.text}
  outputs: {headline: headline.value}

cells:
  - id: article
    kind: input
    outputs: {text: text}

  - id: write
    kind: agent
    with: {article: article.text}
    prompt: Write a headline for this article.
    output: {kind: json, schema: {type: string, maxLength: 50}}
    budget: {maxEffectMs: 20000}

  # A fail edge delivers {code, message} if its producer fails, and the run goes on.
  - id: first-words
    kind: expr
    with:
      article: article.text
      cause: {from: write.out, on: fail, select: value.code}
    expr: |
      {'text': regex.extract(article, r'^.{1,49}\b').orValue('Untitled').trim() + '…', 'fallback': cause}

  - id: headline
    kind: fn
    fn: coalesce.v1
    with:
      a: {from: write.out, select: "{'text': value}"}
      b: first-words.out
