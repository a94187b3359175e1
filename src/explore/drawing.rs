//! A control-flow graph as SVG. layout-rs places the blocks and routes the edges, and they are drawn here.

use std::iter;

use layout::adt::dag::NodeHandle;
use layout::core::base::Orientation;
use layout::core::format::Visible;
use layout::core::geometry::{Point, Position};
use layout::core::style::StyleAttr;
use layout::std_shapes::render::generate_curve_for_elements;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use layout::topo::placer::Placer;
use maud::{Markup, html};

use super::code::{self, Row};
use super::flow::{self, Edge};
use super::lines::Lines;
use super::rows;
use super::stages::source_name;
use crate::llvm::FunctionListing;

/// Laying out takes more than linear time, and nobody can follow a bigger drawing.
const MOST_EDGES: usize = 120;

// These sizes agree with the style sheet's.
const LETTER_WIDTH: f64 = 7.25;
const ROW_HEIGHT: f64 = 16.0;
const PADDING: f64 = 7.0;
/// A longer instruction is wrapped, so that a block fits on a phone.
const MOST_LETTERS: usize = 46;

const MARGIN: Point = Point { x: 24.0, y: 30.0 };
const LOOP_WIDTH: f64 = 30.0;

pub fn figure(function: &FunctionListing, lines: &Lines) -> Markup {
    let (edges, name) = (flow::edges(function), source_name(&function.name));
    let mut blocks = code::instructions(function, lines);
    for row in blocks.iter_mut().flatten() {
        row.text = wrapped(&row.text);
    }
    html! {
        p.heading data-line=[lines.of_function(function)] data-function=(name) { (name) }
        @if edges.len() > MOST_EDGES {
            p.note { "Its " (edges.len()) " edges are too many to draw here. " code { "toyc emit cfg" } " has them." }
        } @else {
            figure tabindex="-1" data-function=(name) { (svg(function, &blocks, &lay_out(function, &blocks, edges))) }
        }
    }
}

/// Where everything goes.
#[derive(Default)]
struct Layout {
    /// The top left corner and the size of each.
    blocks: Vec<(Point, Point)>,
    curves: Vec<Curve>,
    /// The middle of each, and its lines.
    labels: Vec<(Point, Vec<String>)>,
}

struct Curve {
    /// Cubic Bézier segments: the start, its control point, and then a control point before each further point.
    points: Vec<Point>,
    is_backward: bool,
}

fn lay_out(function: &FunctionListing, rows: &[Vec<Row>], edges: Vec<Edge>) -> Layout {
    let mut graph = VisualGraph::new(Orientation::TopToBottom);
    let nodes: Vec<NodeHandle> =
        iter::zip(&function.blocks, rows).map(|(block, rows)| graph.add_node(element(&block.label, rows))).collect();
    // The library draws an edge from a block to itself as a knot, so it only leaves room for those.
    let (loops, mut edges): (Vec<_>, Vec<_>) = edges.into_iter().partition(|edge| edge.from == edge.to);
    for edge in &loops {
        let (position, room) = (graph.pos_mut(nodes[edge.from]), LOOP_WIDTH + label_size(&edge.label()).x);
        *position = with_margin(position.size(false), MARGIN.add(Point::new(2.0 * room, 0.0)));
    }
    connect(&mut graph, &nodes, &mut edges, &flow::places(function));
    place(&mut graph);
    let blocks = nodes.iter().map(|&node| (graph.pos(node).bbox(false).0, graph.pos(node).size(false))).collect();
    let mut layout = Layout { blocks, ..Layout::default() };
    for &node in &nodes {
        graph.succ(node).iter().for_each(|&next| layout.add_route(&route(&graph, node, next), node, &edges));
    }
    loops.iter().for_each(|edge| layout.add_loop(edge));
    layout
}

/// The library's search for cycles takes exponential time. It has nowhere to go if every edge is
/// given pointing down, and before those below it.
fn connect(graph: &mut VisualGraph, nodes: &[NodeHandle], edges: &mut [Edge], places: &[usize]) {
    graph.dag.set_validate(false);
    edges.sort_by_key(|edge| places[edge.from].min(places[edge.to]));
    for (index, edge) in edges.iter().enumerate() {
        let (label, from, to) = (edge.label(), nodes[edge.from], nodes[edge.to]);
        match places[edge.from] < places[edge.to] {
            true if label.is_empty() => graph.add_edge(Arrow::simple(""), from, to),
            true => graph.add_edge(arrow(index, &label), from, to),
            false => graph.add_edge(arrow(index, &label), to, from),
        }
    }
}

/// Breaks each edge at every row that it crosses, and gives a position to everything.
fn place(graph: &mut VisualGraph) {
    graph.to_valid_dag();
    graph.split_text_edges();
    graph.split_long_edges(false);
    graph.iter_nodes().for_each(|node| graph.element_mut(node).resize());
    Placer::new(graph).layout(false);
}

/// A block, the bends of one edge down from it, and the block below.
fn route(graph: &VisualGraph, start: NodeHandle, next: NodeHandle) -> Vec<Element> {
    let rest = iter::successors(Some(next), |&node| graph.is_connector(node).then(|| graph.succ(node)[0]));
    let mut route: Vec<_> = iter::once(start).chain(rest).map(|node| graph.element(node).clone()).collect();
    // The library can put two bends on one point, and would then panic on making the curve.
    route.iter_mut().zip(0..).for_each(|(stop, step)| stop.pos.translate(Point::new(0.0, 0.001 * f64::from(step))));
    route
}

fn with_margin(size: Point, margin: Point) -> Position {
    Position::new(Point::zero(), size, Point::zero(), margin)
}

fn element(label: &str, instructions: &[Row]) -> Element {
    let texts = instructions.iter().flat_map(|row| row.text.lines()).chain([label]);
    let (letters, rows) = (texts.clone().map(str::len).max().unwrap_or(0), texts.count());
    let size = Point::new(letters as f64 * LETTER_WIDTH + 2.0 * PADDING + 4.0, rows as f64 * ROW_HEIGHT + PADDING);
    // Across the page, this puts a label beside its edge and not on it.
    let mut element = Element::create(ShapeKind::new_box(""), StyleAttr::simple(), Orientation::LeftToRight, size);
    element.pos = with_margin(size, MARGIN);
    element
}

/// The library takes a letter to be a square as high as a row. So in place of the label it is given
/// the edge's index, padded to the right size.
fn arrow(index: usize, label: &[String]) -> Arrow {
    let width = (label_size(label).x / ROW_HEIGHT).ceil() as usize;
    Arrow::simple(&format!("{index:width$}{}", "\n ".repeat(label.len().saturating_sub(1))))
}

/// Breaks lines at spaces, but keeps each `[ value, %block ]` of a phi together.
fn wrapped(instruction: &str) -> String {
    let mut lines = Vec::new();
    for line in instruction.lines() {
        let (mut current, is_phi) = (String::new(), line.contains(" = phi "));
        for piece in line.split_inclusive(if is_phi { "], " } else { " " }) {
            if !current.trim().is_empty() && current.len() + piece.trim_end().len() > MOST_LETTERS {
                lines.push(current.trim_end().to_owned());
                current = "    ".into();
            }
            current += piece;
        }
        lines.push(current);
    }
    lines.join("\n")
}

impl Layout {
    /// A route that bears no edge's index has no label, and leads down.
    fn add_route(&mut self, route: &[Element], start: NodeHandle, edges: &[Edge]) {
        let named = route.iter().find_map(|stop| match &stop.shape {
            ShapeKind::Connector(Some(index)) => Some((stop.pos.middle(), &edges[index.trim().parse::<usize>().ok()?])),
            _ => None,
        });
        let curve = generate_curve_for_elements(route, &Arrow::default(), 30.0);
        let points = curve.into_iter().flat_map(|(first, second)| [first, second]).collect();
        self.curves.push(Curve { points, is_backward: named.is_some_and(|(_, edge)| edge.to == start.get_index()) });
        self.labels.extend(named.map(|(middle, edge)| (middle, edge.label())));
    }

    /// An arc on the right of a block, from its foot to its head.
    fn add_loop(&mut self, edge: &Edge) {
        let ((corner, size), label) = (self.blocks[edge.from], edge.label());
        let at = |out: f64, down: f64| corner.add(Point::new(size.x + out, size.y * down));
        let points = vec![at(0.0, 0.2), at(LOOP_WIDTH, 0.2), at(LOOP_WIDTH, 0.8), at(0.0, 0.8)];
        self.curves.push(Curve { points, is_backward: true });
        self.labels.push((at(LOOP_WIDTH + label_size(&label).x / 2.0, 0.5), label));
    }

    /// The top left corner and the size of a box around everything.
    fn bounds(&self) -> (Point, Point) {
        let blocks = self.blocks.iter().flat_map(|&(corner, size)| [corner, corner.add(size)]);
        let labels = self.labels.iter().flat_map(|(middle, lines)| {
            let half = label_size(lines).scale(0.5);
            [middle.sub(half), middle.add(half)]
        });
        let points: Vec<_> = blocks.chain(labels).chain(self.curves.iter().flat_map(|it| it.points.clone())).collect();
        let extreme = |pick: fn(f64, f64) -> f64| {
            points.iter().fold(points[0], |found, point| Point::new(pick(found.x, point.x), pick(found.y, point.y)))
        };
        let corner = extreme(f64::min).sub(Point::splat(PADDING));
        (corner, extreme(f64::max).add(Point::splat(PADDING)).sub(corner))
    }
}

fn label_size(lines: &[String]) -> Point {
    let letters = lines.iter().map(String::len).max().unwrap_or(0);
    Point::new(letters as f64 * LETTER_WIDTH, lines.len() as f64 * ROW_HEIGHT)
}

fn svg(function: &FunctionListing, rows: &[Vec<Row>], layout: &Layout) -> Markup {
    let (corner, size) = layout.bounds();
    html! {
        svg viewBox={ (pair(corner)) " " (pair(size)) } style={ "--width:" (size.x.round()) "px" } {
            @for ((block, rows), (corner, size)) in function.blocks.iter().zip(rows).zip(&layout.blocks) {
                foreignObject x=(corner.x.round()) y=(corner.y.round()) width=(size.x.round()) height=(size.y.round()) {
                    div.block.dead-end[block.instructions.last().is_some_and(|last| last.text == "unreachable")] {
                        p.label { (block.label) }
                        @for row in rows { (rows::row(row)) }
                    }
                }
            }
            @for curve in &layout.curves { (path(curve)) }
            @for (middle, lines) in &layout.labels { (label(*middle, lines)) }
        }
    }
}

fn path(curve: &Curve) -> Markup {
    let points: Vec<_> = curve.points.iter().map(|&point| pair(point)).collect();
    let further: String = points[4..].chunks(2).map(|segment| format!("S{}", segment.join(" "))).collect();
    html! { path class=[curve.is_backward.then_some("back")] d={ "M" (points[0]) "C" (points[1..4].join(" ")) (further) } {} }
}

fn label(middle: Point, lines: &[String]) -> Markup {
    let corner = middle.sub(label_size(lines).scale(0.5));
    html! {
        @for (index, line) in lines.iter().enumerate() {
            @let y = corner.y + (index as f64 + 0.75) * ROW_HEIGHT;
            text class=[line.starts_with('%').then_some("phi")] x=(corner.x.round()) y=(y.round()) { (line) }
        }
    }
}

fn pair(point: Point) -> String {
    format!("{:.0} {:.0}", point.x, point.y)
}
