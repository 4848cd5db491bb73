import { render } from "preact";
import { App } from "./app";
import "./styles/base.css";
import "./styles/parts.css";
import "./styles/reading.css";
import "./styles/map.css";
import "./styles/work.css";

render(<App />, document.body);
