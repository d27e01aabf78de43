package pipeline

// These types read what the manifests' cells emit. The contracts themselves are
// the schemas in the manifests.

// Project is the argument that ties a run to a repository.
type Project struct {
	Base   string `json:"base"`   // the commit that the work starts from
	Branch string `json:"branch"` // the pipeline's own
}

// PRD is what the spark phase agrees on.
type PRD struct {
	Title        string `json:"title"`
	ProductShape struct {
		DeliverableType    string `json:"deliverableType"`
		Runtime            string `json:"runtime"`
		Distribution       string `json:"distribution"`
		ExplicitUserIntent string `json:"explicitUserIntent"`
	} `json:"productShape"`
	VisionStatement              string   `json:"visionStatement"`
	CoreFeatures                 []string `json:"coreFeatures"`
	TargetUserPersona            string   `json:"targetUserPersona"`
	Constraints                  []string `json:"constraints"`
	TechnicalStackRecommendation string   `json:"technicalStackRecommendation"`
	Risks                        []string `json:"risks"`
	SuccessCriteria              []string `json:"successCriteria"`
}

// Plan is the work spec.
type Plan struct {
	ArchitectureDiagram string   `json:"architectureDiagram"` // Mermaid
	DataModels          []string `json:"dataModels"`
	ComponentTree       []struct {
		Name           string   `json:"name"`
		Responsibility string   `json:"responsibility"`
		DependsOn      []string `json:"dependsOn"`
	} `json:"componentTree"`
	Tasks           []Task   `json:"tasks"`       // once checked, in the order of their merges
	SharedFiles     []string `json:"sharedFiles"` // that any task may change, and none must
	Checks          []string `json:"checks"`      // shell commands
	QAStrategy      string   `json:"qaStrategy"`
	RiskMitigations []string `json:"riskMitigations"`
	EstimatedEffort string   `json:"estimatedEffort"`
}

// A Task is one node of a plan's graph.
type Task struct {
	ID                  string   `json:"id"`
	Description         string   `json:"description"`
	Category            string   `json:"category"`
	DependsOn           []string `json:"dependsOn"`
	AcceptanceCriteria  []string `json:"acceptanceCriteria"`
	EstimatedComplexity string   `json:"estimatedComplexity"`
	Files               []string `json:"files"` // paths, or folder/**
}

// A Ledger is the state of the work, which each merge and each round hands on.
type Ledger struct {
	Head  string     `json:"head"`  // of the pipeline's branch
	Scope []string   `json:"scope"` // every file that has been approved
	Tasks []Progress `json:"tasks"`
}

// A Status is how far a task has come.
type Status string

// The statuses of a task.
const (
	Todo     Status = "todo"
	Accepted Status = "accepted" // an attempt passed, and is not merged yet
	Done     Status = "done"
	Failed   Status = "failed"
	Blocked  Status = "blocked"
)

// Progress is a task, with what its latest attempt left.
type Progress struct {
	Task     Task      `json:"task"`
	Status   Status    `json:"status"`
	Attempts int       `json:"attempts"`
	Spent    int       `json:"spent"`    // attempts since a person or a review last sent it to work
	Rework   bool      `json:"rework"`   // it was done once, and a review reopened it
	Guidance []string  `json:"guidance"` // findings, and the notes of people
	Failures []Failure `json:"failures"` // all so far, the oldest first

	Summary string        `json:"summary"`
	Commit  string        `json:"commit"`
	Changes []Change      `json:"changes"`
	Patch   string        `json:"patch"` // its start; "" once the task is done
	Checks  []CheckResult `json:"checks"`
	Wanted  []string      `json:"wanted"` // files outside the scope that it changed or asked for
}

// A Failure says why an attempt or its merge was not taken.
type Failure struct {
	Attempt  int      `json:"attempt"` // from 1
	Kind     string   `json:"kind"`
	Safe     bool     `json:"safe"` // to retry without a person
	Evidence []string `json:"evidence"`
}

// A Change is one file of a diff. A binary file has no counts.
type Change struct {
	Path    string `json:"path"`
	Added   int    `json:"added"`
	Deleted int    `json:"deleted"`
}

// A CheckResult is what one approved command did.
type CheckResult struct {
	Command string `json:"command"`
	Passed  bool   `json:"passed"`
	Status  string `json:"status"` // such as "exit status 1"
	Output  string `json:"output"`
}

// Review is the tech lead's ruling.
type Review struct {
	TechnicalAudit          string    `json:"technicalAudit"`
	UserPerspectiveFeedback string    `json:"userPerspectiveFeedback"`
	TestCoverageAssessment  string    `json:"testCoverageAssessment"`
	RequiredChanges         []Finding `json:"requiredChanges"`
	SecurityIssues          []string  `json:"securityIssues"`
	EfficiencyScore         int       `json:"efficiencyScore"`
	Status                  string    `json:"status"` // APPROVED, FIX_REQUESTED or REJECTED
}

// A Finding is a change that a review asks for.
type Finding struct {
	TaskID      string   `json:"taskId"` // or ""
	Description string   `json:"description"`
	Severity    string   `json:"severity"` // critical, major, minor or nice-to-have
	Files       []string `json:"files"`
}

// Release is what the last gate is asked about.
type Release struct {
	Version          string `json:"version"`
	Changelog        string `json:"changelog"`  // Markdown
	Quickstart       string `json:"quickstart"` // Markdown
	PostReleaseNotes string `json:"postReleaseNotes"`

	DeploymentChecklist []struct {
		Item string `json:"item"`
		Done bool   `json:"done"`
	} `json:"deploymentChecklist"`
	RollbackPlan string   `json:"rollbackPlan"`
	Blockers     []string `json:"blockers"` // with any, it cannot be approved

	Branch  string        `json:"branch"`
	Commit  string        `json:"commit"`
	Changes []Change      `json:"changes"` // since the base
	Checks  []CheckResult `json:"checks"`
}

// Outcome is the root's output of that name.
type Outcome struct {
	Status  string `json:"status"` // Shipped or Aborted
	Reason  string `json:"reason"` // why it was not shipped
	Branch  string `json:"branch"`
	Version string `json:"version"`
	Commit  string `json:"commit"`
}

// The ways in which a pipeline ends.
const (
	Shipped = "SHIPPED"
	Aborted = "ABORTED"
)
