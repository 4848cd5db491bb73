/** A question that was not answered: what went wrong, and what to do next. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly hint: string | null = null,
    /** The ids that an ambiguous name could mean. */
    readonly candidates: string[] = [],
  ) {
    super(message);
  }
}
