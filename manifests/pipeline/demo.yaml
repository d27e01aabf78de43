# The script of "morphogen pipeline demo". No model is called: these answers stand in for one.
# A list holds the turns of one agent.

idea: A word counter for the shell, named tally, that prints the most frequent words of a text

readme: |
  # tally

  Prints the most frequent words of a text. The demo of Morphogen's coding pipeline builds it from scripted answers.

responses:
  spark/r0/draft:
    - {tool: workspace.read, inputs: {path: README.md}}
    - &draft
      title: tally
      productShape:
        deliverableType: A command-line tool
        runtime: Any POSIX shell
        distribution: A script in the repository
        explicitUserIntent: A word counter for the shell that prints the most frequent words of a text
      visionStatement: See at a glance which words a text leans on.
      coreFeatures:
        - Split standard input into words, whatever their case
        - Print the most frequent words with their counts
        - Choose how many with -n
      targetUserPersona: A writer who works in a terminal
      constraints: [Nothing to install beyond POSIX tools]
      technicalStackRecommendation: POSIX sh with tr, sort, uniq and awk
      risks: [Only ASCII letters form words]
      successCriteria: ["`echo 'b a b' | sh tally -n 1` prints `2 b`"]
  critique:
    strengths: [It does one thing, and needs nothing installed.]
    concerns:
      - {kind: edge-case, problem: Words with equal counts could come in any order., fix: Put them in alphabetical order.}
  prd:
    <<: *draft
    successCriteria: ["`echo 'b a b' | sh tally -n 1` prints `2 b`", Words with equal counts are in alphabetical order]

  plan/r0/draft: &plan
    architectureDiagram: |
      flowchart LR
        text --> words --> rank --> tally
    dataModels: ["A word: one line of lower-case letters", "A ranking: lines of COUNT WORD"]
    componentTree:
      - {name: words, responsibility: Turns text into one word a line, dependsOn: []}
      - {name: rank, responsibility: Counts lines and sorts them by frequency, dependsOn: []}
      - {name: tally, responsibility: Reads the options and joins the two, dependsOn: [words, rank]}
    tasks:
      - id: WORDS-01
        description: Write the filter that turns text into one lower-case word a line.
        category: api
        dependsOn: []
        acceptanceCriteria: [Punctuation and blank lines give no word]
        estimatedComplexity: low
        files: [lib/words.sh, test/words.sh]
      - id: RANK-01
        description: Write the filter that counts lines, and prints the most frequent first.
        category: api
        dependsOn: []
        acceptanceCriteria: [A count of 10 comes before one of 9, Ties are in alphabetical order]
        estimatedComplexity: low
        files: [lib/rank.sh, test/rank.sh]
      - id: CLI-01
        description: Write the tally command, with its option -n, and say how to use it.
        category: ui
        dependsOn: [WORDS-01, RANK-01]
        acceptanceCriteria: [It prints ten words unless -n says otherwise]
        estimatedComplexity: low
        files: [tally, test/tally.sh, README.md]
    sharedFiles: []
    checks: ['for test in test/*.sh; do sh "$test" || exit 1; done']
    qaStrategy: Each part has a test that compares its output with the expected text.
    riskMitigations: [Sort in the C locale so that the order is the same everywhere]
    estimatedEffort: hours
  plan/r0/qa: {suggestions: []}
  efficiency: {suggestions: []}
  merge: *plan

  build/r0/work/r0/tasks/words-01/attempts/r0/engineer:
    - tool: workspace.write
      inputs:
        path: lib/words.sh
        text: |
          # Prints each word of standard input on a line of its own, in lower case.
          LC_ALL=C tr -cs 'A-Za-z' '\n' | LC_ALL=C tr 'A-Z' 'a-z' | sed '/^$/d'
    - tool: workspace.write
      inputs:
        path: test/words.sh
        text: |
          got=$(printf '"One, TWO"\n\nthree!' | sh lib/words.sh | tr '\n' ' ')
          [ "$got" = "one two three " ] || { echo "words: got $got"; exit 1; }
    - {tool: pipeline.check, inputs: {}}
    - {summary: lib/words.sh prints one lower-case word a line., outcome: implemented, neededFiles: [], commitMessage: Split text into words}

  # This attempt sorts the counts as text, and does not run the checks. The engine does.
  build/r0/work/r0/tasks/rank-01/attempts/r0/engineer:
    - tool: workspace.write
      inputs:
        path: lib/rank.sh
        text: |
          # Prints each distinct line of standard input after its count, the most frequent first.
          LC_ALL=C sort | uniq -c | awk '{ print $1, $2 }' | LC_ALL=C sort -k1,1r -k2,2
    - &test-rank
      tool: workspace.write
      inputs:
        path: test/rank.sh
        text: |
          got=$(printf '%s\n' d c a a a a a a a a a b b b b b b b b b b | sh lib/rank.sh | tr '\n' ',')
          [ "$got" = "10 b,9 a,1 c,1 d," ] || { echo "rank: got $got"; exit 1; }
    - &ranked {summary: "lib/rank.sh prints COUNT WORD, the most frequent first.", outcome: implemented, neededFiles: [], commitMessage: Rank lines by frequency}
  build/r0/work/r0/tasks/rank-01/attempts/r1/engineer:
    - tool: workspace.write
      inputs:
        path: lib/rank.sh
        text: |
          # Prints each distinct line of standard input after its count, the most frequent first.
          LC_ALL=C sort | uniq -c | awk '{ print $1, $2 }' | LC_ALL=C sort -k1,1nr -k2,2
    - *test-rank
    - {tool: pipeline.check, inputs: {}}
    - *ranked

  build/r0/work/r0/tasks/cli-01/attempts/r0/engineer:
    - {tool: workspace.list, inputs: {}}
    - tool: workspace.write
      inputs:
        path: tally
        text: |
          #!/bin/sh
          # Prints the most frequent words of standard input.
          lib=$(dirname "$0")/lib
          count=10
          if [ "$1" = -n ]; then
            count=$2
          fi
          sh "$lib/words.sh" | sh "$lib/rank.sh" | awk -v count="$count" 'NR <= count + 0'
    - tool: workspace.write
      inputs:
        path: test/tally.sh
        text: |
          got=$(echo 'b a B' | sh tally -n 1)
          [ "$got" = "2 b" ] || { echo "tally -n 1: got $got"; exit 1; }
          got=$(echo a b c d e f g h i j k l | sh tally | tail -n 1)
          [ "$got" = "1 j" ] || { echo "tally: the last line is $got"; exit 1; }
    - tool: workspace.edit
      inputs:
        path: README.md
        old: scripted answers.
        new: |-
          scripted answers.

              sh tally -n 3 < README.md
    - {tool: pipeline.check, inputs: {}}
    - {summary: "tally joins the two filters, and takes -n COUNT.", outcome: implemented, neededFiles: [], commitMessage: Add the tally command}
  peer: {assessment: The change meets its criteria and has a test., requests: [], verdict: APPROVED}

  qa: {assessment: Every criterion is met and tested., findings: []}
  performance: {assessment: Two sorts dominate; nothing grows faster than they do., findings: []}
  build/r0/review/user:
    assessment: It works, but a mistyped count gives no output and no reason.
    findings:
      - &finding
        taskId: CLI-01
        description: "`tally -n ten` prints nothing and exits 0. It should say that -n takes a number, and exit 2."
        severity: major
        files: [tally, test/tally.sh]
  build/r0/review/lead:
    - {tool: workspace.read, inputs: {path: tally}}
    - technicalAudit: The filters are small and sound. The command does not check its option.
      userPerspectiveFeedback: A mistyped count fails in silence.
      testCoverageAssessment: Every criterion has a test; bad options have none.
      requiredChanges: [*finding]
      securityIssues: []
      efficiencyScore: 7
      status: FIX_REQUESTED

  build/r1/work/r0/tasks/cli-01/attempts/r0/engineer:
    - tool: workspace.edit
      inputs:
        path: tally
        old: |
          fi
        new: |
          fi
          case $count in
            '' | *[!0-9]*) echo "tally: -n takes a number, not '$count'" >&2; exit 2 ;;
          esac
    - tool: workspace.edit
      inputs:
        path: test/tally.sh
        old: got=$(echo 'b a B'
        new: |-
          echo a | sh tally -n ten 2>/dev/null
          [ $? = 2 ] || { echo "tally -n ten was not refused"; exit 1; }
          got=$(echo 'b a B'
    - {tool: pipeline.check, inputs: {}}
    - {summary: "tally joins the two filters, takes -n COUNT, and refuses a count that is no number.", outcome: implemented, neededFiles: [], commitMessage: Refuse a count that is no number}
  user: {assessment: A mistyped count now says what is wrong., findings: []}
  lead:
    technicalAudit: The filters are small and sound, and the command checks its option.
    userPerspectiveFeedback: It does what it says, and explains a mistake.
    testCoverageAssessment: Every criterion has a test, and so does a bad count.
    requiredChanges: []
    securityIssues: []
    efficiencyScore: 9
    status: APPROVED

  devops:
    deploymentChecklist:
      - {item: It runs from a fresh clone, done: true}
      - {item: Merge the branch, done: false}
    rollbackPlan: Revert the merge. The program keeps no data.
    reason: It needs nothing but a POSIX shell.
    decision: go
  notes:
    currentVersion: ""
    version: 0.1.0
    versionPlaces: []
    changelog: |
      - `tally` prints the ten most frequent words of its input, with their counts.
      - `-n COUNT` chooses how many.
    quickstart: |
      ```sh
      sh tally -n 3 < README.md
      ```
    postReleaseNotes: Only ASCII letters form words, so watch for requests about other alphabets.
    commitMessage: Release 0.1.0
