package ui

import g "maragu.dev/gomponents"

// Icon draws an icon in the colour and size of the text around it. It is
// decoration, so a word must stand beside it. An unknown name draws a ring.
func Icon(name string) g.Node {
	return g.Raw(`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="` + iconPath(name) + `"/></svg>`)
}

// iconPath returns an icon's strokes on a grid of 24.
func iconPath(name string) string {
	const (
		ring  = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0"
		sheet = "M6 3h8l5 5v13H6zM14 3v5h5"
	)
	switch name {
	case "activity":
		return "M3 12h4l3-7 4 14 3-7h4"
	case "arrow-right":
		return "M4 12h16M14 6l6 6-6 6"
	case "ban":
		return ring + "M5.7 18.3L18.3 5.7"
	case "check":
		return "M5 12.5l4.5 4.5L19 7"
	case "chevron-left":
		return "M14.5 6.5L9 12l5.5 5.5"
	case "chevron-right":
		return "M9.5 6.5L15 12l-5.5 5.5"
	case "circle-alert":
		return ring + "M12 7.5v5M12 16.2v.1"
	case "circle-check":
		return ring + "M8.2 12.3l2.6 2.6 5-5.4"
	case "circle-minus":
		return ring + "M8 12h8"
	case "circle-pause":
		return ring + "M10 9v6M14 9v6"
	case "circle-x":
		return ring + "M9 9l6 6M15 9l-6 6"
	case "clock":
		return ring + "M12 7v5l3 2.5"
	case "columns":
		return "M3.5 5h17v14h-17zM12 5v14"
	case "contrast":
		return ring + "M12 3v18M12 8h8M12 12h9M12 16h8"
	case "copy":
		return "M9 9h11v11H9zM5 15H4V4h11v1"
	case "download":
		return "M12 4v11M7.5 10.5L12 15l4.5-4.5M5 20h14"
	case "file":
		return sheet
	case "file-text":
		return sheet + "M9.5 13h6M9.5 17h6"
	case "folder":
		return "M3 5h6l2.5 3H21v11H3z"
	case "inbox":
		return "M3 13l3-8h12l3 8v6H3zM3 13h5.5l1 2.5h5l1-2.5H21"
	case "info":
		return ring + "M12 11.5v5M12 7.8v.1"
	case "layers":
		return "M12 4l9 5-9 5-9-5zM3 14.5l9 5 9-5"
	case "loader":
		return "M12 3a9 9 0 1 0 9 9"
	case "lock":
		return "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3"
	case "minus":
		return "M5 12h14"
	case "play":
		return "M7 4.5l12 7.5-12 7.5z"
	case "repeat":
		return "M4 11V7h15M16 4l3 3-3 3M20 13v4H5M8 14l-3 3 3 3"
	case "rotate-ccw":
		return "M4.5 9A8 8 0 1 1 4 13M4 4v5h5"
	case "search":
		return "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5L20 20"
	case "shield-check":
		return "M12 3l8 3c0 8-2 12-8 15-6-3-8-7-8-15zM9 11.5l2.3 2.3 4-4.3"
	case "triangle-alert":
		return "M12 3.5L21.5 20h-19zM12 10v4M12 17v.1"
	case "user":
		return "M8 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M5 20c0-6 14-6 14 0"
	case "workflow":
		return "M3 9.5h5v5H3zM16 4h5v5h-5zM16 15h5v5h-5zM8 12h4M16 6.5h-4v11h4"
	case "x":
		return "M6.5 6.5l11 11M17.5 6.5l-11 11"
	case "zap":
		return "M13.5 3L5 13.5h6.5l-1 7.5L19 10.5h-6.5z"
	}
	return ring
}
