export { tensorFlowEnvironment } from "../../learning/native/installation.ts";
