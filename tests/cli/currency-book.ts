/** A book in two currencies and a blank one, small enough to add up by hand. Contract d moves from USD to EUR. */
export const CURRENCY_MODEL = `cubes:
  book:
    kind: snapshots
    date: as_of
    key: [id]
    columns: {as_of: date, id: text, who: text, region: text, currency: text, owed: "decimal(12,2)", dpd: integer, opened: date}
    feeds:
      book: {files: book.csv}
    bands:
      bucket: {of: dpd, from: [0, 1], labels: [Current, Late]}
    hierarchies:
      places: [region, who]
    measures:
      contracts: {count: rows, label: Contracts}
      owed: {sum: owed, per: currency, label: Owed}
      late: {sum: owed, where: {dpd: {gt: 0}}, per: currency}
      current: {sum: owed, where: {dpd: 0}, per: currency}
      odds: {formula: late / current}
      mean: {average: owed, per: currency}
      most: {max: owed, per: currency}
      pooled: {sum: owed, over_time: sum, per: currency}
      daily: {sum: owed, over_time: average, per: currency}
    loans: {borrower: who, dpd: dpd, balance: owed, bucket: bucket, opened: opened, manager: region}
roles:
  regional: {book: {where: {region: {user: region}}}}
`;

export const CURRENCY_ROWS = `as_of,id,who,region,currency,owed,dpd,opened
2025-01-30,a,Ann,North,EUR,100,0,2025-01-30
2025-01-30,b,Ann,North,USD,200,0,2025-01-30
2025-01-30,c,Bo,South,EUR,40,0,2025-01-30
2025-01-30,d,Cy,East,USD,70,0,2025-01-30
2025-01-31,a,Ann,North,EUR,90,0,2025-01-30
2025-01-31,b,Ann,North,USD,180,1,2025-01-30
2025-01-31,c,Bo,South,EUR,30,1,2025-01-30
2025-01-31,d,Cy,East,EUR,60,0,2025-01-30
2025-01-31,e,Di,West,,5,0,2025-01-31
2025-01-31,f,Di,West,EUR,6,0,2025-01-31
`;

export const currencyFiles = { "daybook.yaml": CURRENCY_MODEL, "book.csv": CURRENCY_ROWS };
