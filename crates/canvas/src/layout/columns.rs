//! Columns, such that every arrow runs to the right unless it closes a cycle.

use super::Cluster;

/// In rows. A column that would be taller goes on in the next.
const TALLEST: i32 = 12;

pub fn assign(cluster: &Cluster) -> Vec<i32> {
    let count = cluster.heights.len();
    // Bit `b` of `reach[a]` says that `b` must be to the right of `a`.
    let mut reach = vec![0_u64; count];
    for &[from, to] in &cluster.edges {
        let [from, to] = if reach[to] >> from & 1 == 1 { [to, from] } else { [from, to] };
        let beyond = reach[to] | 1 << to;
        for card in cluster.cards() {
            if card == from || reach[card] >> from & 1 == 1 {
                reach[card] |= beyond;
            }
        }
    }
    let before = |card: usize| Vec::from_iter(cluster.cards().filter(|&other| reach[other] >> card & 1 == 1));
    let (mut connected, loose): (Vec<_>, Vec<_>) =
        cluster.cards().partition(|&card| cluster.neighbours(card).next().is_some());
    connected.sort_by_cached_key(|&card| before(card).len());

    let (mut columns, mut loads) = (vec![0_usize; count], vec![0; 2 * count + 1]);
    let has_room = |load: i32, card: usize| load == 0 || load + cluster.heights[card] <= TALLEST;
    for &card in &connected {
        let first = before(card).iter().map(|&other| columns[other] + 1).max().unwrap_or(0);
        columns[card] = (first..loads.len()).find(|&column| has_room(loads[column], card)).unwrap_or(first);
        loads[columns[card]] += cluster.heights[card];
    }
    // A card with more connections ahead than behind moves up to them.
    for &card in connected.iter().rev() {
        let (ahead, behind): (Vec<_>, Vec<_>) =
            cluster.neighbours(card).partition(|other| reach[card] >> other & 1 == 1);
        let limit = ahead.iter().map(|&other| columns[other]).min().filter(|_| ahead.len() > behind.len());
        if let Some(column) = (columns[card] + 1..limit.unwrap_or(0)).rfind(|&column| has_room(loads[column], card)) {
            loads[columns[card]] -= cluster.heights[card];
            loads[column] += cluster.heights[card];
            columns[card] = column;
        }
    }
    // Only its group ties a loose card to the cluster. It fills that group's emptiest column.
    let mut placed = connected;
    for card in loose {
        let is_mate = |other: &usize| cluster.groups[*other] == cluster.groups[card];
        let mates = Vec::from_iter(placed.iter().copied().filter(is_mate));
        let area: i32 = cluster.cards().filter(is_mate).map(|mate| cluster.heights[mate]).sum();
        let used = || mates.iter().map(|&mate| columns[mate]);
        let left = used().min().unwrap_or(0);
        let right = used().max().unwrap_or(0).max(left + f64::from(area).sqrt().ceil() as usize - 1);
        let load = |column: &usize| -> i32 {
            mates.iter().filter(|&&mate| columns[mate] == *column).map(|&mate| cluster.heights[mate]).sum()
        };
        columns[card] = (left..=right).min_by_key(load).unwrap_or(left);
        placed.push(card);
    }
    let first = columns.iter().copied().min().unwrap_or(0);
    columns.into_iter().map(|column| (column - first) as i32).collect()
}
