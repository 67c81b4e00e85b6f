# A synthetic bank, written by `daybook demo`. Every name and figure in it is made up.
# Change anything here, then run `daybook refresh` and `daybook serve` in this folder.
title: Demo Bank

cubes:
  portfolio:
    label: Loans and cards
    kind: snapshots              # one row for each contract on each date; balances are never added over time
    date: as_of
    key: [kind, contract_no]     # loans and cards are numbered apart

    columns:
      as_of: {type: date, label: Date}
      kind: text
      contract_no: {type: text, label: Contract}
      product: text
      borrower: text
      region: text
      branch: text
      manager: text
      opened: date
      closes: date
      term_months: {type: integer, label: Term in months}     # blank for a card
      amount: decimal(12,2)      # a loan's principal, or a card's limit
      granted: decimal(12,2)     # the amount, on the first date that shows the contract; then 0
      balance: decimal(12,2)
      overdue: decimal(12,2)     # the missed payments alone
      interest: decimal(12,2)
      dpd: {type: integer, label: Days past due}
      ever_overdue: boolean

    # Two systems export different columns. `rename` (theirs: ours) and `set` make them one cube.
    feeds:
      loans:
        files: in/loans-*.parquet
        rename: {loan_no: contract_no, matures: closes, principal: amount}
        set: {kind: Loan}
      cards:
        files: in/cards-{date}.parquet     # these files have no date column, so their names supply it
        rename:
          account: contract_no
          card_type: product
          holder: borrower
          issued: opened
          expires: closes
          credit_limit: amount
          past_due: overdue
          days_late: dpd
        set: {kind: Card, term_months: null}

    # The feeds give only a branch's code.
    lookups:
      branches: {files: branches.csv, on: branch_code, take: [region, branch]}

    # Worked out at load, in DuckDB's SQL.
    derived:
      months_on_book: {type: integer, sql: "date_sub('month', opened, as_of)"}

    # `from` holds each band's lower bound.
    bands:
      bucket:
        of: dpd
        label: Arrears bucket
        from: [0, 1, 31, 61, 91, 181, 361]
        labels: [Current, 1-30, 31-60, 61-90, 91-180, 181-360, 361+]
      size:
        of: amount
        label: Amount band
        from: [0, 1000, 5000, 20000, 100000]
        labels: [Under 1k, 1k-5k, 5k-20k, 20k-100k, 100k+]
      overdue_size:
        of: overdue
        label: Overdue band
        from: [0, 0.01, 100, 500, 2000, 10000]
        labels: [Nothing overdue, Under 100, 100-500, 500-2k, 2k-10k, 10k+]

    # The paths along which a pivot expands.
    hierarchies:
      office: [region, branch, manager]
      offer: [kind, product]
      opening: {label: Opening date, levels: [opened.year, opened.quarter, opened.month]}
      closing: {label: Closing date, levels: [closes.year, closes.quarter, closes.month]}

    measures:
      balance: {sum: balance, label: Balance}
      contracts: {count: rows, label: Contracts}
      # The whole balance of contracts more than 30 days late, over the whole balance.
      par30: {formula: late30 / balance, format: percent, label: PAR 30}
      par90: {formula: late90 / balance, format: percent, label: PAR 90}
      overdue: {sum: overdue, label: Overdue amount}
      late30: {sum: balance, where: {dpd: {gt: 30}}, label: Balance over 30 days late}
      late90: {sum: balance, where: {dpd: {gt: 90}}, label: Balance over 90 days late}
      late_contracts: {count: rows, where: {dpd: {gt: 0}}, label: Contracts in arrears}
      borrowers: {distinct: borrower, label: Borrowers}
      average_balance: {average: balance, label: Average balance}
      worst_dpd: {max: dpd, label: Most days past due}
      interest: {sum: interest, label: Accrued interest}
      amount: {sum: amount, label: Principal and limits}
      # A flow: unlike a balance, it adds up over the dates of a month or a year.
      granted: {sum: granted, over_time: sum, label: New credit granted}

    # Which fields play which part in a book of loans. It switches on the reports and the borrower's page,
    # and adds the field `borrower_bucket`: the worst bucket among a borrower's contracts.
    loans:
      borrower: borrower
      dpd: dpd
      balance: balance
      bucket: bucket
      overdue: overdue
      principal: amount
      opened: opened
      product: product
      manager: manager

# Try one: daybook user add nora --role regional --set region=Lakeland, then daybook query --as nora ...
roles:
  head_office: {portfolio: {}}
  regional: {portfolio: {where: {region: {user: region}}}}
  trainee: {portfolio: {where: {kind: Card}, hide: [borrower], export: false}}
  collector: {portfolio: {detail: {dpd: {gt: 0}}}}     # totals over everything; single contracts only if late
  # A region, and the whole story of anyone who is in it today, wherever their contracts are. Each such look is audited.
  recovery: {portfolio: {where: {region: {user: region}}, follow: [borrower, contract]}}
