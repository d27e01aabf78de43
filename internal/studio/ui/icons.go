package ui

import (
	"cmp"

	g "maragu.dev/gomponents"
)

// Icon draws an icon in the colour and size of the text around it. It is
// decoration, so a word must stand beside it. An unknown name draws a ring.
func Icon(name string) g.Node {
	return g.Raw(`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="` + cmp.Or(iconPath(name), ring) + `"/></svg>`)
}

// HasIcon reports whether [Icon] knows a name.
func HasIcon(name string) bool { return iconPath(name) != "" }

const (
	ring  = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0"
	sheet = "M6 3h8l5 5v13H6zM14 3v5h5"
	frame = "M4 4h16v16H4z"
)

// iconPath returns an icon's strokes on a grid of 24.
func iconPath(name string) string {
	switch name {
	case "activity":
		return "M3 12h4l3-7 4 14 3-7h4"
	case "arrow-down":
		return "M12 4v16M6 14l6 6 6-6"
	case "arrow-left":
		return "M20 12H4M10 6l-6 6 6 6"
	case "arrow-right":
		return "M4 12h16M14 6l6 6-6 6"
	case "arrow-up":
		return "M12 20V4M6 10l6-6 6 6"
	case "arrow-up-right":
		return "M7 17L17 7M8.5 7H17v8.5"
	case "ban":
		return ring + "M5.7 18.3L18.3 5.7"
	case "bell":
		return "M4.5 17.5h15L18 14.5V10a6 6 0 0 0-12 0v4.5zM10 21h4"
	case "book":
		return "M5 18.5V6a3 3 0 0 1 3-3h11v18H7.5a2.5 2.5 0 0 1 0-5H19"
	case "book-open":
		return "M12 6.5C10 5 7 4.5 3 5v13c4-.5 7 0 9 1.5 2-1.5 5-2 9-1.5V5c-4-.5-7 0-9 1.5v13"
	case "bot":
		return "M4 9h16v11H4zM12 9V4.5M9 13.5v2M15 13.5v2M10.5 4.5h3"
	case "bug":
		return "M7 9h10v6a5 5 0 0 1-10 0zM9 9V7.5a3 3 0 0 1 6 0V9M12 13v7M3 14h4M17 14h4M4 7l3 3M20 7l-3 3M4.5 20.5L8 18M19.5 20.5L16 18"
	case "calendar":
		return "M4 5.5h16V20H4zM4 10h16M8.5 3v4M15.5 3v4"
	case "chart", "chart-column":
		return "M4 4v16h16M9 16v-4M13.5 16V7M18 16v-6.5"
	case "check":
		return "M5 12.5l4.5 4.5L19 7"
	case "chevron-down":
		return "M6.5 9.5L12 15l5.5-5.5"
	case "chevron-left":
		return "M14.5 6.5L9 12l5.5 5.5"
	case "chevron-right":
		return "M9.5 6.5L15 12l-5.5 5.5"
	case "chevron-up":
		return "M6.5 14.5L12 9l5.5 5.5"
	case "circle":
		return ring
	case "circle-alert":
		return ring + "M12 7.5v5M12 16.2v.1"
	case "circle-check":
		return ring + "M8.2 12.3l2.6 2.6 5-5.4"
	case "circle-dot":
		return ring + "M10.8 12a1.2 1.2 0 1 0 2.4 0a1.2 1.2 0 1 0-2.4 0"
	case "circle-minus":
		return ring + "M8 12h8"
	case "circle-pause":
		return ring + "M10 9v6M14 9v6"
	case "circle-x":
		return ring + "M9 9l6 6M15 9l-6 6"
	case "clock":
		return ring + "M12 7v5l3 2.5"
	case "code":
		return "M8 7l-5 5 5 5M16 7l5 5-5 5"
	case "coffee":
		return "M4 9h12v7a4 4 0 0 1-4 4H8a4 4 0 0 1-4-4zM16 10h2a2.8 2.8 0 0 1 0 5.6h-2M8 3.5v2M12 3.5v2"
	case "columns":
		return "M3.5 5h17v14h-17zM12 5v14"
	case "contrast":
		return ring + "M12 3v18M12 8h8M12 12h9M12 16h8"
	case "copy":
		return "M9 9h11v11H9zM5 15H4V4h11v1"
	case "download":
		return "M12 4v11M7.5 10.5L12 15l4.5-4.5M5 20h14"
	case "ellipsis":
		return "M4.8 12a0.7 0.7 0 1 0 1.4 0a0.7 0.7 0 1 0-1.4 0M11.3 12a0.7 0.7 0 1 0 1.4 0a0.7 0.7 0 1 0-1.4 0M17.8 12a0.7 0.7 0 1 0 1.4 0a0.7 0.7 0 1 0-1.4 0"
	case "external-link":
		return "M10 5H5v14h14v-5M14 4h6v6M20 4l-9 9"
	case "eye":
		return "M2.5 12c4.5-8.5 14.5-8.5 19 0-4.5 8.5-14.5 8.5-19 0zM9.4 12a2.6 2.6 0 1 0 5.2 0a2.6 2.6 0 1 0-5.2 0"
	case "eye-off":
		return "M2.5 12c4.5-8.5 14.5-8.5 19 0-4.5 8.5-14.5 8.5-19 0zM4.5 4.5l15 15"
	case "file":
		return sheet
	case "file-text":
		return sheet + "M9.5 13h6M9.5 17h6"
	case "flag":
		return "M5 21V4h14l-3 4.5 3 4.5H5"
	case "flask-conical":
		return "M8.5 3h7M10 3v6.5L4.5 20h15L14 9.5V3M7.2 15h9.6"
	case "folder":
		return "M3 5h6l2.5 3H21v11H3z"
	case "git-branch", "git":
		return "M4 18.5a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0M15 6.5a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0M6.5 3v13M17.5 9c0 5-4 8.5-8.5 9.5"
	case "git-pull-request":
		return "M3.5 6a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0M15.5 18a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0M6 8.5V21M18 15.5V9a3 3 0 0 0-3-3h-2.5"
	case "globe":
		return ring + "M3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18"
	case "grip-vertical":
		return "M9 6v.1M9 12v.1M9 18v.1M15 6v.1M15 12v.1M15 18v.1"
	case "hash":
		return "M4.5 9h16M3.5 15h16M10.5 4l-2.5 16M16 4l-2.5 16"
	case "image":
		return frame + "M4 17l5-5 4.5 4.5L16 14l4 4M15.5 8.5v.1"
	case "inbox":
		return "M3 13l3-8h12l3 8v6H3zM3 13h5.5l1 2.5h5l1-2.5H21"
	case "info":
		return ring + "M12 11.5v5M12 7.8v.1"
	case "kanban", "square-kanban":
		return "M4 4h4v12H4zM10 4h4v7h-4zM16 4h4v16h-4z"
	case "key":
		return "M4 16a4 4 0 1 0 8 0a4 4 0 1 0-8 0M11 13l9-9M16.5 7.5l3 3"
	case "layers":
		return "M12 4l9 5-9 5-9-5zM3 14.5l9 5 9-5"
	case "layout-grid":
		return "M4 4h6.5v6.5H4zM13.5 4H20v6.5h-6.5zM4 13.5h6.5V20H4zM13.5 13.5H20V20h-6.5z"
	case "link":
		return "M9.5 7.5H7.5a4.5 4.5 0 0 0 0 9h2M14.5 7.5h2a4.5 4.5 0 0 1 0 9h-2M8.5 12h7"
	case "list":
		return "M9 6h11M9 12h11M9 18h11M4.5 6v.1M4.5 12v.1M4.5 18v.1"
	case "list-checks":
		return "M13 7h8M13 17h8M3 7l2.2 2.2L9.5 4.5M3 17l2.2 2.2 4.3-4.7"
	case "loader":
		return "M12 3a9 9 0 1 0 9 9"
	case "lock":
		return "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3"
	case "maximize":
		return "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5"
	case "message-square":
		return "M4 4.5h16V17H9l-5 3.5z"
	case "minus":
		return "M5 12h14"
	case "music":
		return "M4 18a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0M15 16a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0M9 18V5.5l11-2V16"
	case "notebook", "notebook-pen":
		return "M6 3h14v18H6zM3.5 7.5H8M3.5 12H8M3.5 16.5H8M12 8h4"
	case "panel-left":
		return frame + "M9.5 4v16"
	case "panel-right":
		return frame + "M14.5 4v16"
	case "paperclip":
		return "M18 9v7a5.5 5.5 0 0 1-11 0V6.5a3.7 3.7 0 0 1 7.4 0V16a1.9 1.9 0 0 1-3.8 0V8"
	case "pause":
		return "M8.5 5v14M15.5 5v14"
	case "pencil":
		return "M4 20l1-5L16 4l4 4L9 19zM13.5 6.5l4 4"
	case "pin":
		return "M8 3.5h8M9.5 3.5V10L6 15h12l-3.5-5V3.5M12 15v6"
	case "play":
		return "M7 4.5l12 7.5-12 7.5z"
	case "plus":
		return "M5 12h14M12 5v14"
	case "refresh-cw":
		return "M4.3 10a8 8 0 0 1 15.2-1M20 4v5h-5M19.7 14a8 8 0 0 1-15.2 1M4 20v-5h5"
	case "repeat":
		return "M4 11V7h15M16 4l3 3-3 3M20 13v4H5M8 14l-3 3 3 3"
	case "rocket":
		return "M9 15l-1.5-2.5C10 6.5 14 3.5 20.5 3.5c0 6.5-3 10.5-9 13zM8.5 10.5H5L3 13l4.5.5M13.5 15.5V19L11 21l-.5-4.5M6 18l-2.5 2.5M15 9v.1"
	case "rotate-ccw":
		return "M4.5 9A8 8 0 1 1 4 13M4 4v5h5"
	case "search":
		return "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5L20 20"
	case "send":
		return "M20.5 3.5l-6 17-4-7-7-4zM20.5 3.5l-10 10"
	case "settings":
		return "M4 7h8M17 7h3M4 17h3M12 17h8M12 7a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0M7 17a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0"
	case "shapes":
		return "M12 3l4.5 7h-9zM3.5 14h7v7h-7zM13.6 17.5a3.7 3.7 0 1 0 7.4 0a3.7 3.7 0 1 0-7.4 0"
	case "shield":
		return "M12 3l8 3c0 8-2 12-8 15-6-3-8-7-8-15z"
	case "shield-check":
		return "M12 3l8 3c0 8-2 12-8 15-6-3-8-7-8-15zM9 11.5l2.3 2.3 4-4.3"
	case "sparkles":
		return "M10.5 5.5c.8 5 2.5 6.7 7.5 7.5-5 .8-6.7 2.5-7.5 7.5-.8-5-2.5-6.7-7.5-7.5 5-.8 6.7-2.5 7.5-7.5zM18.5 3v4M16.5 5h4"
	case "square":
		return "M6 6h12v12H6z"
	case "star":
		return "M12 3.2l2.7 5.8 6.3.8-4.6 4.4 1.2 6.3-5.6-3.1-5.6 3.1 1.2-6.3L3 9.8 9.3 9z"
	case "target":
		return ring + "M7.2 12a4.8 4.8 0 1 0 9.6 0a4.8 4.8 0 1 0-9.6 0M12 12v.1"
	case "terminal":
		return "M4.5 6.5L10 12l-5.5 5.5M12.5 18H20"
	case "timer":
		return "M4.5 13.5a7.5 7.5 0 1 0 15 0a7.5 7.5 0 1 0-15 0M9.5 2.5h5M12 13.5l2.8-3"
	case "trash", "trash-2":
		return "M4 6.5h16M9 6.5v-3h6v3M6 6.5l1 14h10l1-14M10.3 11v5M13.7 11v5"
	case "triangle-alert":
		return "M12 3.5L21.5 20h-19zM12 10v4M12 17v.1"
	case "user":
		return "M8 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M5 20c0-6 14-6 14 0"
	case "users":
		return "M5.5 8a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0M3 20c0-6.5 12-6.5 12 0M16 4.8c3 1.2 3 5.2 0 6.4M18 15.5c2 .8 3 2.3 3 4.5"
	case "workflow":
		return "M3 9.5h5v5H3zM16 4h5v5h-5zM16 15h5v5h-5zM8 12h4M16 6.5h-4v11h4"
	case "wrench":
		return "M16.5 3.7a5.5 5.5 0 0 0-6.6 7.1L3.7 17a2.3 2.3 0 0 0 3.3 3.3l6.2-6.2a5.5 5.5 0 0 0 7.1-6.6L17 10.8l-3-.8-.8-3z"
	case "x":
		return "M6.5 6.5l11 11M17.5 6.5l-11 11"
	case "zap":
		return "M13.5 3L5 13.5h6.5l-1 7.5L19 10.5h-6.5z"
	}
	return ""
}
