export { UsageError } from "../services/runtime/command-line.js";
