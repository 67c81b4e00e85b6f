import { Component } from "react";
import type { ReactNode } from "react";

interface GuardProps {
  /** The children are tried again when one of these changes. */
  inputs: unknown[];
  fallback: (error: Error) => ReactNode;
  children: ReactNode;
}

/** Without it, an error thrown while drawing empties the whole page. */
export class Guard extends Component<GuardProps, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  componentDidUpdate({ inputs }: GuardProps, before: { error?: Error }) {
    if (before.error && inputs.some((input, index) => input !== this.props.inputs[index]))
      this.setState({ error: undefined });
  }

  render() {
    return this.state.error ? this.props.fallback(this.state.error) : this.props.children;
  }
}
