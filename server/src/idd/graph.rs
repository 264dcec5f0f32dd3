//! Strongly connected components, by Kosaraju's algorithm and without recursion.

/// The number of each node's component. Every edge between components leads to a higher number.
pub(super) fn strong_components(count: usize, edges: &[(usize, usize)]) -> Vec<usize> {
    let (mut forward, mut backward) = (vec![Vec::new(); count], vec![Vec::new(); count]);
    for &(from, to) in edges {
        forward[from].push(to);
        backward[to].push(from);
    }
    let mut component = vec![None; count];
    for (number, start) in finishing_order(forward).into_iter().rev().enumerate() {
        let mut pending = vec![start];
        while let Some(node) = pending.pop() {
            if component[node].is_none() {
                component[node] = Some(number);
                pending.append(&mut backward[node]);
            }
        }
    }
    component.into_iter().flatten().collect()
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
    fn a_cycle_is_one_component_between_its_neighbours() {
        let component = strong_components(4, &[(3, 1), (1, 2), (2, 1), (2, 0)]);
        assert!(
            component[3] < component[1]
                && component[1] == component[2]
                && component[2] < component[0]
        );
    }
}
