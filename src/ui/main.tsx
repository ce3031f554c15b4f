import { render } from "preact";

render(<h1>Hearthgate</h1>, document.body);
