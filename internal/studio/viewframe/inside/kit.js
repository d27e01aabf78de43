// The components, tokens and icons that a view is given.

import { ask, React } from "./link.js";

/** @import { ReactNode, SyntheticEvent } from "react" */
/** @typedef {{className?: string, class?: string, variant?: string, size?: string, children?: ReactNode}} Looks */

const h = React.createElement;

/**
 * Makes a component of an element with a class.
 * @param {string} tag
 * @param {string} name
 * @param {Record<string, string>} [usual] attributes
 */
const styled = (tag, name, usual) =>
  React.forwardRef((/** @type {Looks} */ { className, class: plain, variant, size, ...rest }, ref) =>
    h(tag, { ...usual, "data-variant": variant, "data-size": size, ...rest, ref, className: [name, className, plain].filter(Boolean).join(" ") }),
  );

/**
 * A value that its component keeps, unless it is given one.
 * @template T
 * @param {T | undefined} given
 * @param {T} first
 * @param {(value: T) => void} [changed]
 * @returns {[T, (value: T) => void]}
 */
function useValue(given, first, changed) {
  const [own, setOwn] = React.useState(first);
  return [given ?? own, (value) => (setOwn(value), changed?.(value))];
}

/** @param {React.ElementType} box */
const checkable =
  (box) =>
  (/** @type {{checked?: boolean, defaultChecked?: boolean, onCheckedChange?: (on: boolean) => void, onChange?: (event: SyntheticEvent) => void}} */ props) => {
    const { checked, defaultChecked = false, onCheckedChange, onChange, ...rest } = props;
    const [on, setOn] = useValue(checked, defaultChecked, onCheckedChange);
    return h(box, { ...rest, checked: Boolean(on), onChange: (/** @type {SyntheticEvent} */ event) => (setOn(!on), onChange?.(event)) });
  };

/** @type {React.ElementType} */
const Range = styled("input", "ui-slider", { type: "range" });

/** @typedef {number | number[]} Level is a list of one, unless the view gives a number */

/** @param {{value?: Level, defaultValue?: Level, onValueChange?: (level: Level) => void, onValueCommit?: (level: Level) => void}} props */
function Slider({ value, defaultValue = [0], onValueChange, onValueCommit, ...rest }) {
  const [level, setLevel] = useValue(value, defaultValue, onValueChange);
  /** @param {SyntheticEvent<HTMLInputElement>} event */
  const levelOf = ({ currentTarget: { valueAsNumber } }) => (Array.isArray(level) ? [valueAsNumber] : valueAsNumber);
  /** @param {SyntheticEvent<HTMLInputElement>} event */
  const commit = (event) => onValueCommit?.(levelOf(event));
  /** @param {SyntheticEvent<HTMLInputElement>} event */
  const onChange = (event) => setLevel(levelOf(event));
  return h(Range, { onChange, onPointerUp: commit, onKeyUp: commit, ...rest, value: [level].flat()[0] });
}

const Chosen = React.createContext(/** @type {ReturnType<typeof useValue<string>>} */ (["", () => {}]));

/** @type {React.ElementType[]} */
const [TabBox, TabList, Tab, TabPanel] = [
  styled("div", "ui-tabs"),
  styled("div", "ui-tablist", { role: "tablist" }),
  styled("button", "ui-tab", { role: "tab", type: "button" }),
  styled("div", "ui-tabpanel", { role: "tabpanel" }),
];

/** @param {React.KeyboardEvent<HTMLElement>} event */
function stepTabs({ key, currentTarget }) {
  const tabs = /** @type {HTMLElement[]} */ ([...currentTarget.querySelectorAll("[role=tab]:enabled")]);
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  const next = step ? tabs.at((tabs.findIndex((tab) => tab === document.activeElement) + step) % tabs.length) : undefined;
  next?.focus();
  next?.click();
}

export const ui = {
  Button: styled("button", "ui-button", { type: "button" }),
  Badge: styled("span", "ui-badge"),
  Card: styled("section", "ui-card"),
  CardHeader: styled("header", "ui-card-header"),
  CardTitle: styled("h3", "ui-card-title"),
  CardContent: styled("div", "ui-card-content"),
  Input: styled("input", "ui-input"),
  Textarea: styled("textarea", "ui-input"),
  Switch: checkable(styled("input", "ui-switch", { type: "checkbox", role: "switch" })),
  Checkbox: checkable(styled("input", "ui-checkbox", { type: "checkbox" })),
  Slider,
  Separator: styled("hr", "ui-separator"),
  /** @param {{value?: string, defaultValue?: string, onValueChange?: (value: string) => void}} props */
  Tabs: ({ value, defaultValue = "", onValueChange, ...rest }) => h(Chosen.Provider, { value: useValue(value, defaultValue, onValueChange) }, h(TabBox, rest)),
  /** @param {Looks} props */
  TabsList: (props) => h(TabList, { onKeyDown: stepTabs, ...props }),
  /** @param {{value: string}} props */
  TabsTrigger({ value, ...rest }) {
    const [chosen, choose] = React.useContext(Chosen);
    return h(Tab, { "aria-selected": chosen === value, onClick: () => choose(value), ...rest });
  },
  /** @param {{value: string}} props */
  TabsContent: ({ value, ...rest }) => (React.useContext(Chosen)[0] === value ? h(TabPanel, rest) : null),
};

export const tokens = {
  background: "var(--bg)",
  foreground: "var(--text)",
  card: "var(--surface)",
  muted: "var(--muted)",
  mutedBackground: "var(--sunken)",
  border: "var(--border)",
  ring: "var(--morph-accent)",
  accent: "var(--morph-accent)",
  primary: "var(--accent)",
  destructive: "var(--bad)",
  success: "var(--ok)",
  warning: "var(--warn)",
  radius: "var(--radius)",
  fontMono: "var(--mono)",
};

/** @type {Map<string, {svg: string, arrives: Promise<void>}>} */
const icons = new Map();

/** @param {string} name */
function iconNamed(name) {
  const known = icons.get(name) ?? { svg: "", arrives: ask({ type: "icon", name }).then((result) => void (known.svg = result.status === "ok" ? String(result.data) : "")) };
  icons.set(name, known);
  return known;
}

/** @param {{name: string}} props */
function Icon({ name }) {
  const known = iconNamed(name);
  const [, redraw] = React.useState("");
  React.useEffect(() => void known.arrives.then(() => redraw(known.svg)), [known]);
  return known.svg ? h("span", { className: "ui-icon", dangerouslySetInnerHTML: { __html: known.svg } }) : null;
}

/** @param {string} name */
export const icon = (name) => h(Icon, { name: String(name) });
