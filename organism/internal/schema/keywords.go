package schema

import (
	"maps"
	"slices"
	"strconv"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A keyword is what we know of one keyword's argument.
type keyword struct {
	shape
	holds   holding
	inPlace bool // its subschemas apply to the same value, not to parts of it
}

// A holding says where an argument has subschemas.
type holding uint8

const (
	holdsNone  holding = iota
	holdsOne           // it is one
	holdsList          // its items are
	holdsNamed         // its members are
)

// keywords has those of 2020-12, and those of earlier drafts that it replaced.
var keywords = map[string]keyword{
	"$schema":          {shape: aText},
	"$id":              {shape: aText},
	"$ref":             {shape: aText},
	"$dynamicRef":      {shape: aText},
	"$recursiveRef":    {shape: aText},
	"$anchor":          {shape: anAnchor},
	"$dynamicAnchor":   {shape: anAnchor},
	"$recursiveAnchor": {shape: aBoolean},
	"$vocabulary":      {shape: anObject},
	"$comment":         {shape: aText},
	"$defs":            {shape: anObject, holds: holdsNamed},
	"definitions":      {shape: anObject, holds: holdsNamed},

	"allOf":            {shape: someItems, holds: holdsList, inPlace: true},
	"anyOf":            {shape: someItems, holds: holdsList, inPlace: true},
	"oneOf":            {shape: someItems, holds: holdsList, inPlace: true},
	"not":              {shape: anything, holds: holdsOne, inPlace: true},
	"if":               {shape: anything, holds: holdsOne, inPlace: true},
	"then":             {shape: anything, holds: holdsOne, inPlace: true},
	"else":             {shape: anything, holds: holdsOne, inPlace: true},
	"dependentSchemas": {shape: anObject, holds: holdsNamed, inPlace: true},
	"dependencies":     {shape: anObject, holds: holdsNamed, inPlace: true},

	"type":  {shape: someTypes},
	"enum":  {shape: someItems},
	"const": {shape: anything},

	"properties":            {shape: anObject, holds: holdsNamed},
	"patternProperties":     {shape: anObject, holds: holdsNamed},
	"additionalProperties":  {shape: anything, holds: holdsOne},
	"unevaluatedProperties": {shape: anything, holds: holdsOne},
	"propertyNames":         {shape: anything, holds: holdsOne},
	"propertyOrder":         {shape: someNames},
	"required":              {shape: someNames},
	"dependentRequired":     {shape: namesByName},
	"minProperties":         {shape: aCount},
	"maxProperties":         {shape: aCount},

	"prefixItems":      {shape: someItems, holds: holdsList},
	"items":            {shape: anything, holds: holdsOne},
	"additionalItems":  {shape: anything, holds: holdsOne},
	"unevaluatedItems": {shape: anything, holds: holdsOne},
	"contains":         {shape: anything, holds: holdsOne},
	"minContains":      {shape: aCount},
	"maxContains":      {shape: aCount},
	"minItems":         {shape: aCount},
	"maxItems":         {shape: aCount},
	"uniqueItems":      {shape: aBoolean},

	"minLength":        {shape: aCount},
	"maxLength":        {shape: aCount},
	"pattern":          {shape: aText},
	"format":           {shape: aText},
	"contentEncoding":  {shape: aText},
	"contentMediaType": {shape: aText},
	"contentSchema":    {shape: anything, holds: holdsOne},

	"minimum":          {shape: aNumber},
	"maximum":          {shape: aNumber},
	"exclusiveMinimum": {shape: aNumber},
	"exclusiveMaximum": {shape: aNumber},
	"multipleOf":       {shape: aDivisor},

	"title":       {shape: aText},
	"description": {shape: aText},
	"default":     {shape: anything},
	"examples":    {shape: aList},
	"deprecated":  {shape: aBoolean},
	"readOnly":    {shape: aBoolean},
	"writeOnly":   {shape: aBoolean},
}

var keywordNames = slices.Sorted(maps.Keys(keywords))

// mapSubschemas returns the object n with each of its direct subschemas
// replaced by what f makes of it. The steps lead from n to that subschema.
func mapSubschemas(n document.Node, f func(sub document.Node, steps ...string) value.Value) value.Value {
	var members []value.Member
	for name, argument := range n.Members() {
		holds, kind := keywords[name].holds, argument.Value.Kind()
		if name == "items" && kind == value.KindList { // before 2020-12
			holds = holdsList
		}
		mapped := argument.Value
		switch {
		case holds == holdsOne:
			mapped = f(argument, name)
		case holds == holdsList && kind == value.KindList:
			var subs []value.Value
			for i, sub := range argument.Items() {
				subs = append(subs, f(sub, name, strconv.Itoa(i)))
			}
			mapped = value.List(subs...)
		case holds == holdsNamed && kind == value.KindObject:
			var subs []value.Member
			for key, sub := range argument.Members() {
				member := value.Member{Name: key, Value: sub.Value}
				if name != "dependencies" || !isNames(sub.Value) {
					member.Value = f(sub, name, key)
				}
				subs = append(subs, member)
			}
			mapped = value.Object(subs...)
		}
		members = append(members, value.Member{Name: name, Value: mapped})
	}
	return value.Object(members...)
}
