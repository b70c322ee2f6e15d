import { InvalidArgumentError } from 'commander';

/** Parses an option's value. */
export function wholeNumber(least: number) {
  return (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
  };
}
