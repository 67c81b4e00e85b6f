import type { Cube } from "../api/types";
import { formatDay, formatSpan } from "../format";
import { words } from "../words";
import { hrefOf } from "./address";
import { StoryLink } from "./links";
import { amountText, moneyText, Section, useSome } from "./parts";
import type { StoryProps } from "./parts";
import { withReason } from "./State";
import { keyText, partOf } from "./story";
import type { Contract, Episode, Paydown } from "./story";

const { loans } = words.stories;

function endingText(cube: Cube, { ending, ended, reason }: Episode): string {
  const text = loans.endings[ending](formatDay(ended ?? ""));
  return ending === "exit" ? withReason(cube, text, reason) : text;
}

export function worstText({ worst_dpd, partial }: Episode | Contract["summary"]): string {
  const days = amountText(undefined, worst_dpd);
  return partial && worst_dpd !== null ? loans.atLeast(days) : days;
}

interface EpisodesProps extends StoryProps {
  contracts: Contract[];
  /** A borrower's episodes name their contracts. One contract's show each step by which they were paid down. */
  of: "contract" | "borrower";
}

export function Episodes({ cube, story, to, contracts, of }: EpisodesProps) {
  const [shown, more] = useSome(
    contracts
      .flatMap((contract) => contract.episodes.map((episode) => ({ contract, episode })))
      .sort((one, other) => one.episode.missed_due.localeCompare(other.episode.missed_due)),
  );
  if (!story.tables.episodes) return null;
  const overdue = partOf(cube, story, "overdue");
  const paid = partOf(cube, story, "paid") ?? overdue ?? partOf(cube, story, "balance");

  const step = ({ date, amount, dpd_before, dpd, overdue: left }: Paydown) => (
    <tr key={date} className="step">
      <td />
      <td colSpan={overdue ? 4 : 3}>
        {loans.step(formatDay(date), amountText(undefined, dpd_before), amountText(undefined, dpd))}
        {overdue && Number(left) > 0 && loans.leftOverdue(amountText(overdue, left))}
      </td>
      {paid && <td className="number">{amountText(paid, amount)}</td>}
      <td />
    </tr>
  );

  const lines = ({ contract, episode }: { contract: Contract; episode: Episode }) => (
    <tbody key={JSON.stringify([contract.key, episode.episode])}>
      <tr>
        <th scope="row">
          {of === "contract" ? (
            episode.episode
          ) : (
            <StoryLink href={hrefOf(cube, "contract", contract.key, to)}>
              <bdi className="clip">{keyText(cube, contract.key)}</bdi>
            </StoryLink>
          )}
        </th>
        <td>{formatDay(episode.missed_due)}</td>
        <td>{formatSpan([episode.first_seen, episode.last_seen])}</td>
        <td className="number">{worstText(episode)}</td>
        {overdue && (
          <td className="number">
            {moneyText(cube, overdue, contract.history.get(episode.last_seen), episode.peak_overdue ?? null)}
          </td>
        )}
        {paid && (
          <td className="number">
            {moneyText(cube, paid, contract.history.get(episode.last_seen), episode.paid_down ?? null)}
          </td>
        )}
        <td className="ending">{endingText(cube, episode)}</td>
      </tr>
      {of === "contract" && contract.paydowns.filter((each) => each.episode === episode.episode).map(step)}
    </tbody>
  );

  return (
    <Section title={loans.episodes} hint={loans.episodesHint}>
      {shown.length ? (
        <table className="story-table">
          <thead>
            <tr>
              <th>{of === "contract" ? words.drill.rowNumber : loans.contract}</th>
              <th>{loans.missedDue}</th>
              <th>{loans.seenLate}</th>
              <th className="number">{loans.worst}</th>
              {overdue && <th className="number">{loans.peakOverdue}</th>}
              {paid && <th className="number">{loans.paidDown}</th>}
              <th className="ending">{loans.ending}</th>
            </tr>
          </thead>
          {shown.map(lines)}
        </table>
      ) : (
        <p className="story-none">{loans.noEpisodes}</p>
      )}
      {more}
    </Section>
  );
}
