import type { Project } from "../support/index.js";

/**
 * Stock on three dates, small enough to work every figure out by hand. Both regions have a town named Mill,
 * client ann is in both, and West is gone by February.
 */
export const shopFiles = {
  "daybook.yaml": `
title: Shop
cubes:
  stock:
    kind: snapshots
    date: day
    key: [item]
    columns: {day: date, item: text, region: text, town: text, client: text, colour: text, size: text,
              age: integer, worth: "decimal(12,2)", sold: "decimal(12,2)"}
    feeds:
      all: {files: stock.csv}
    hierarchies:
      place: [region, town]
    measures:
      value: {sum: worth, label: Value}
      clients: {distinct: client, label: Clients}
      old: {sum: worth, where: {age: {gt: 30}}, label: Old value}
      old_share: {formula: old / value, format: percent, label: Old share}
      sales: {sum: sold, over_time: sum, label: Sales}
`,
  "stock.csv": `day,item,region,town,client,colour,size,age,worth,sold
2026-01-15,a,North,Mill,ann,red,S,1,1.00,1.00
2026-01-30,a,North,Mill,ann,red,S,16,90.00,2.00
2026-01-30,w,West,Bay,wes,red,S,5,7.00,16.00
2026-02-26,a,North,Mill,ann,red,S,43,100.00,4.00
2026-02-26,b,North,Mill,bob,blue,S,10,200.00,0.00
2026-02-26,c,North,Port,ann,red,L,0,100.00,0.00
2026-02-26,d,South,Mill,ann,red,L,60,450.00,8.00
2026-02-26,e,South,,cat,red,S,,150.00,0.00
`,
};

const REGIONAL = "  regional: {stock: {where: {region: {user: region}}}}\n";

/** `roles` has the model's lines below `roles:`. */
export async function loadShopWithRoles(project: Project, roles = REGIONAL): Promise<void> {
  project.write({ ...shopFiles, "daybook.yaml": `${shopFiles["daybook.yaml"]}roles:\n${roles}` });
  await project.succeed(["refresh"]);
}
