/** Labels with their texts, in a line that wraps. */
export function Facts({ facts }: { facts: string[][] }) {
  return (
    <dl className="facts">
      {facts.map(([label, text], index) => (
        <div key={index}>
          <dt>{label}</dt> <dd dir="auto">{text}</dd>{" "}
        </div>
      ))}
    </dl>
  );
}
