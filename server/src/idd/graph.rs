//! Strongly connected groups, found without recursion.

/// Numbers the group of each node so that every edge between groups leads to a higher number.
pub(super) fn groups(count: usize, edges: &[(usize, usize)]) -> Vec<usize> {
    let (mut forward, mut backward) = (vec![Vec::new(); count], vec![Vec::new(); count]);
    for &(from, to) in edges {
        forward[from].push(to);
        backward[to].push(from);
    }
    let mut group = vec![None; count];
    for (number, start) in finishing_order(forward).into_iter().rev().enumerate() {
        let mut pending = vec![start];
        while let Some(node) = pending.pop() {
            if group[node].is_none() {
                group[node] = Some(number);
                pending.append(&mut backward[node]);
            }
        }
    }
    group.into_iter().flatten().collect()
}

/// The nodes in the order in which a depth-first search leaves them.
fn finishing_order(mut unfollowed: Vec<Vec<usize>>) -> Vec<usize> {
    let (mut is_seen, mut order) = (vec![false; unfollowed.len()], Vec::new());
    for start in 0..unfollowed.len() {
        if std::mem::replace(&mut is_seen[start], true) {
            continue;
        }
        let mut path = vec![start];
        while let Some(&node) = path.last() {
            match unfollowed[node].pop() {
                Some(next) if !std::mem::replace(&mut is_seen[next], true) => path.push(next),
                Some(_) => {}
                None => order.extend(path.pop()),
            }
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cycle_is_one_group_between_its_neighbours() {
        let group = groups(4, &[(3, 1), (1, 2), (2, 1), (2, 0)]);
        assert!(group[3] < group[1] && group[1] == group[2] && group[2] < group[0]);
    }
}
