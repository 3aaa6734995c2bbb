//! `Einsum`, as matrix products of two operands at a time.

use std::collections::BTreeMap;

use mountain_goat_bridge::{Result, bail, ensure};
use nn::{Dim, Term, shapes};

use super::call::{Call, required};
use super::formulas::fixed;

/// The name of an axis. They sort as the axes of an output that the equation leaves out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Label {
    /// One of those that `...` stands for. The last is -1.
    Unnamed(isize),
    Letter(char),
}

/// A tensor with a name for each axis.
struct Labelled<'c> {
    term: Term<'c>,
    labels: Vec<Label>,
}

pub fn einsum<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (equation, terms) =
        (required(call.text("equation")?, "equation")?.replace(' ', ""), call.all_inputs()?);
    let (left, right) =
        equation.split_once("->").map_or((&*equation, None), |(left, right)| (left, Some(right)));
    ensure!(
        left.split(',').count() == terms.len(),
        "has {} inputs, but the equation `{equation}`",
        terms.len()
    );
    let label =
        |(text, term): (&str, Term<'c>)| Ok(Labelled { labels: parse(text, term.rank())?, term });
    let operands: Vec<_> = left.split(',').zip(terms).map(label).collect::<Result<_>>()?;
    let sizes = sizes(&operands)?;
    let output = output(right, &operands, &sizes)?;

    let plain =
        operands.into_iter().rev().map(|it| it.stretched(&sizes)?.without_ones_and_repeats());
    let mut pending: Vec<_> = plain.collect::<Result<_>>()?;
    let mut result = pending.pop().expect("there is an input");
    while let Some(next) = pending.pop() {
        let later = pending.iter().flat_map(|operand| &operand.labels);
        result = result.times(next, &Vec::from_iter(later.chain(&output).copied()))?;
    }
    let result = result.summed_but_for(&output)?;
    result.arranged(&[&output])?.reshape(&Vec::from_iter(output.iter().map(|label| sizes[label])))
}

fn parse(text: &str, rank: usize) -> Result<Vec<Label>> {
    let (before, after) = text.split_once("...").unwrap_or((text, ""));
    let named = before.len() + after.len();
    let are_letters = before.chars().chain(after.chars()).all(|it| it.is_ascii_alphabetic());
    ensure!(
        are_letters && (named == rank || named < rank && text.contains("...")),
        "cannot name {rank} axes with `{text}`"
    );
    let unnamed = (named as isize - rank as isize..0).map(Label::Unnamed);
    Ok(before
        .chars()
        .map(Label::Letter)
        .chain(unnamed)
        .chain(after.chars().map(Label::Letter))
        .collect())
}

/// An axis of size 1 broadcasts.
fn sizes(operands: &[Labelled]) -> Result<BTreeMap<Label, Dim>> {
    let mut sizes = BTreeMap::new();
    for (&label, size) in operands.iter().flat_map(|it| it.labels.iter().zip(it.term.sizes())) {
        let known = sizes.entry(label).or_insert(Dim::from(1));
        match shapes::broadcast(&[*known], &[size]) {
            Ok(both) => *known = both[0],
            Err(_) => bail!("gives one name to axes of the sizes {known} and {size}"),
        }
    }
    Ok(sizes)
}

fn output(
    text: Option<&str>,
    operands: &[Labelled],
    sizes: &BTreeMap<Label, Dim>,
) -> Result<Vec<Label>> {
    let is_unnamed = |label: &Label| matches!(label, Label::Unnamed(_));
    let Some(text) = text else {
        let uses = |label: &Label| {
            operands.iter().flat_map(|it| &it.labels).filter(|&it| it == label).count()
        };
        return Ok(sizes
            .keys()
            .copied()
            .filter(|label| is_unnamed(label) || uses(label) == 1)
            .collect());
    };
    let unnamed = sizes.keys().filter(|label| is_unnamed(label) && text.contains("...")).count();
    let labels = parse(text, text.replacen("...", "", 1).len() + unnamed)?;
    let is_new = |(index, label)| sizes.contains_key(label) && !labels[..index].contains(label);
    ensure!(
        labels.iter().enumerate().all(is_new),
        "needs letters of its inputs, once each, in `{text}`"
    );
    Ok(labels)
}

impl<'c> Labelled<'c> {
    /// Only a dynamic axis can have another size than its label, and not be known to have size 1.
    fn stretched(self, sizes: &BTreeMap<Label, Dim>) -> Result<Self> {
        let size = |(label, own)| if own == 1 { own } else { sizes[label] };
        let sizes = Vec::from_iter(self.labels.iter().zip(self.term.sizes()).map(size));
        Ok(Self { term: self.term.broadcast(&sizes)?, ..self })
    }

    /// Takes the diagonal where a label stands twice. Axes of size 1 come back at the end.
    fn without_ones_and_repeats(self) -> Result<Self> {
        let axes = self.labels.into_iter().zip(self.term.sizes()).filter(|&(_, size)| size != 1);
        let (mut labels, sizes): (Vec<_>, Vec<_>) = axes.unzip();
        let mut term = self.term.reshape(&sizes)?;
        while let Some(second) =
            (0..labels.len()).find(|&axis| labels[..axis].contains(&labels[axis]))
        {
            let is_other = |axis: &usize| *axis >= second || labels[*axis] != labels[second];
            let (others, first): (Vec<_>, Vec<_>) =
                (0..labels.len()).filter(|&it| it != second).partition(is_other);
            let (size, order) = (term.sizes()[second], [&first[..], &[second], &others].concat());
            let moved = term.transpose(order.iter().map(|&axis| axis as i64).collect())?;
            term = moved.reshape(&[&[size * size], &moved.sizes()[2..]].concat())?.slice(
                0,
                0,
                fixed(size, "the length of its diagonal")? + 1,
                size,
            )?;
            labels = order[1..].iter().map(|&axis| labels[axis]).collect();
        }
        Ok(Self { term, labels })
    }

    fn summed_but_for(self, kept: &[Label]) -> Result<Self> {
        let axes: Vec<_> =
            (0..self.labels.len()).filter(|&axis| !kept.contains(&self.labels[axis])).collect();
        let term =
            if axes.is_empty() { self.term } else { self.term.reduce("add", &axes, false)? };
        Ok(Self { term, labels: self.labels.into_iter().filter(|it| kept.contains(it)).collect() })
    }

    /// The product, summed over the axes that nothing needs later.
    fn times(self, other: Self, needed: &[Label]) -> Result<Self> {
        let x = self.summed_but_for(&[needed, &other.labels].concat())?;
        let y = other.summed_but_for(&[needed, &x.labels].concat())?;
        let (shared, rows): (Vec<Label>, Vec<_>) =
            x.labels.iter().partition(|it| y.labels.contains(it));
        let (batch, depth): (Vec<Label>, Vec<_>) =
            shared.iter().partition(|it| needed.contains(it));
        let columns: Vec<_> = y.labels.iter().copied().filter(|it| !shared.contains(it)).collect();
        let product = x
            .arranged(&[&batch, &rows, &depth])?
            .matmul(y.arranged(&[&batch, &depth, &columns])?)?;
        let sizes = [x.sizes(&batch), x.sizes(&rows), y.sizes(&columns)].concat();
        Ok(Self { term: product.reshape(&sizes)?, labels: [batch, rows, columns].concat() })
    }

    /// The tensor with one axis for each group of labels.
    fn arranged(&self, groups: &[&[Label]]) -> Result<Term<'c>> {
        let order = self.axes(&groups.concat()).into_iter().map(|axis| axis as i64).collect();
        let sizes: Vec<Dim> =
            groups.iter().map(|group| self.sizes(group).iter().product()).collect();
        self.term.transpose(order)?.reshape(&sizes)
    }

    fn sizes(&self, labels: &[Label]) -> Vec<Dim> {
        self.axes(labels).into_iter().map(|axis| self.term.sizes()[axis]).collect()
    }

    fn axes(&self, labels: &[Label]) -> Vec<usize> {
        labels.iter().filter_map(|label| self.labels.iter().position(|it| it == label)).collect()
    }
}
