# What the fuzzers' inputs may name: every type of column, and every kind of field and measure.
cubes:
  book:
    kind: snapshots
    date: as_of
    key: [kind, id]
    columns:
      as_of: date
      kind: text
      id: integer
      borrower: text
      region: text
      opened: date
      seen: timestamp
      balance: decimal(12,2)
      fee: decimal(38,4)
      dpd: integer
      rate: float
      ever_late: boolean
    derived:
      age: {type: integer, sql: "date_sub('month', opened, as_of)"}
    bands:
      bucket: {of: dpd, from: [0, 1, 31], labels: [Current, Early, Late]}
      size: {of: balance, from: [0, 1000.50]}
      era: {of: as_of, from: [2026-11-15], labels: [Old, New]}
    measures:
      contracts: {count: rows}
      borrowers: {distinct: borrower}
      balance: {sum: balance}
      late: {sum: balance, where: {dpd: {gt: 30}}}
      fees: {sum: fee, over_time: sum}
      usual: {sum: balance, over_time: average}
      first: {min: opened}
      worst: {max: dpd, over_time: max}
      mean rate: {average: rate}
      доля: {formula: late / balance}
      sound: {formula: balance - late}
      yield: {formula: fees / balance}
      closing: {formula: yield, over_time: last}
    loans: {borrower: borrower, dpd: dpd, balance: balance, bucket: bucket}
  sales:
    kind: events
    date: day
    columns: {day: date, region: text, amount: integer}
    measures:
      amount: {sum: amount}
      latest: {sum: amount, over_time: last}
      autumn: {sum: amount, where: {day.quarter: 2026-Q4}}

roles:
  regional:
    book: {where: {region: {user: region}}, hide: [rate]}
    sales: {where: {region: {user: region}}}
  trainee:
    book: {where: {any: [{kind: card}, {region: {user: unset}}]}, hide: [opened, fee], export: false}
  collector:
    book: {detail: {dpd: {gt: {user: floor}}}}
