/** Links to the contract and borrower pages. Where there is no page to open, each is its plain content. */
import type { ReactNode } from "react";
import type { Row } from "../api/reports";
import type { Cube, Value } from "../api/types";
import type { GridCell } from "../ui/Grid";
import { goTo } from "../view/location";
import { hrefOf, keyOf } from "./address";
import "./links.css";

interface BorrowerLinkProps {
  cube: Cube;
  borrower: Value | undefined;
  to?: string;
  children: ReactNode;
}

export function StoryLink({ href, ...rest }: { href?: string; tabIndex?: number; children: ReactNode }) {
  if (!href) return rest.children;
  return <a className="story-link" href={href} {...rest} />;
}

export function BorrowerLink({ cube, borrower, to, children }: BorrowerLinkProps) {
  return <StoryLink href={hrefOf(cube, "borrower", [borrower], to)}>{children}</StoryLink>;
}

/** A grid's cell that is a link, and opens with Enter. */
export function linkedCell(cell: GridCell, href: string | undefined): GridCell {
  if (!href) return cell;
  const content = (
    <StoryLink href={href} tabIndex={-1}>
      {cell.content}
    </StoryLink>
  );
  return { ...cell, content, isLink: true, onOpen: () => goTo(href) };
}

/** Where a field's value in a row leads: the key's last part to the contract, and the borrower to theirs. */
export function hrefOfField(cube: Cube, field: string, row: Row, to?: string): string | undefined {
  if (field === cube.key.at(-1)) return hrefOf(cube, "contract", keyOf(cube, row), to);
  return field === cube.loans?.borrower ? hrefOf(cube, "borrower", [row[field]], to) : undefined;
}
