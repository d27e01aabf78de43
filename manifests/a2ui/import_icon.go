package a2ui

import (
	"cmp"
	"strings"
)

func (im *importer) icon(c component) string {
	name := c.Get("name")
	if !hasAny(name, "svgPath") {
		if icon := lucideName(im.fixed(name, c.scope)); icon != "" {
			return icon
		}
	}
	im.lose("%s: Lucide has no such icon that we know of", c)
	return ""
}

// lucideName returns Lucide's name for an icon of the basic catalog, which has Material's names.
func lucideName(name string) string {
	const pairs = `accountcircle=circle-user add=plus arrowback=arrow-left arrowforward=arrow-right attachfile=paperclip
		calendartoday=calendar call=phone camera check close=x delete=trash download edit=pencil error=circle-alert
		event=calendar fastforward=fast-forward favorite=heart favoriteoff=heart-off folder help=circle-help home=house info
		locationon=map-pin lock lockopen=lock-open mail menu morehoriz=ellipsis morevert=ellipsis-vertical notifications=bell
		notificationsoff=bell-off pause payment=credit-card person=user phone photo=image play print=printer
		priorityhigh=circle-alert refresh=refresh-cw rewind search send settings share=share-2 shoppingcart=shopping-cart
		skipnext=skip-forward skipprevious=skip-back star starhalf=star-half staroff=star-off stop=square upload
		visibility=eye visibilityoff=eye-off volumedown=volume-1 volumemute=volume volumeoff=volume-x volumeup=volume-2
		warning=triangle-alert`
	name = strings.ToLower(strings.ReplaceAll(name, "_", ""))
	for pair := range strings.FieldsSeq(pairs) {
		if theirs, ours, _ := strings.Cut(pair, "="); theirs == name {
			return cmp.Or(ours, theirs)
		}
	}
	return ""
}
