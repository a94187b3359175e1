//! A control-flow graph as SVG. layout-rs places the blocks and routes the edges, and they are drawn here.

use layout::adt::dag::NodeHandle;
use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::{Point, Position};
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use maud::{Markup, html};

use super::flow::{self, Edge};
use super::lines::Lines;
use super::rows::{line_of, phi_class};
use super::stages::source_name;
use crate::llvm::{BlockListing, FunctionListing, InstructionListing};

/// Laying out takes more than linear time, and nobody can follow a bigger drawing.
const MOST_EDGES: usize = 120;

// These sizes agree with the style sheet's.
const LETTER_WIDTH: f64 = 6.65;
const ROW_HEIGHT: f64 = 15.0;
const PADDING: f64 = 7.0;
/// The style sheet cuts a longer instruction short.
const MOST_LETTERS: usize = 38;

pub fn figure(function: &FunctionListing, lines: &Lines) -> Markup {
    let edges = flow::edges(function);
    html! {
        p.heading data-line=[lines.of_function(function)] { (source_name(function)) }
        @if edges.len() > MOST_EDGES {
            p.note { "Its " (edges.len()) " edges are too many to draw here. " code { "toyc emit cfg" } " has them." }
        } @else {
            figure { (svg(function, &lay_out(function, edges), lines)) }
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

fn lay_out(function: &FunctionListing, mut edges: Vec<Edge>) -> Layout {
    let mut graph = VisualGraph::new(Orientation::TopToBottom);
    let nodes: Vec<NodeHandle> = function.blocks.iter().map(|block| graph.add_node(element(block))).collect();
    // The library's search for cycles takes exponential time. It has nowhere to go if every edge is
    // given pointing down, and before those below it.
    graph.dag.set_validate(false);
    let places = flow::places(function);
    edges.sort_by_key(|edge| places[edge.from].min(places[edge.to]));
    let mut layout = Layout::default();
    for (index, edge) in edges.iter().enumerate() {
        let label = edge.label();
        let arrow = arrow(index, &label);
        layout.labels.push((Point::zero(), label));
        match places[edge.from] < places[edge.to] {
            true => graph.add_edge(arrow, nodes[edge.from], nodes[edge.to]),
            false => graph.add_edge(arrow.reverse(), nodes[edge.to], nodes[edge.from]),
        }
    }
    graph.do_it(false, false, false, &mut layout);
    layout.labels.retain(|(_, lines)| !lines.is_empty());
    layout.blocks = nodes.iter().map(|&node| (graph.pos(node).bbox(false).0, graph.pos(node).size(false))).collect();
    layout
}

fn element(block: &BlockListing) -> Element {
    let widths = block.instructions.iter().map(|instruction| brief(instruction).len());
    let letters = widths.chain([block.label.len()]).max().unwrap_or(0).min(MOST_LETTERS);
    let rows = block.instructions.len() + 1;
    let size = Point::new(letters as f64 * LETTER_WIDTH + 2.0 * PADDING + 4.0, rows as f64 * ROW_HEIGHT + PADDING);
    // Across the page, this puts a label beside its edge and not on it.
    let mut element = Element::create(ShapeKind::new_box(""), StyleAttr::simple(), Orientation::LeftToRight, size);
    element.pos = Position::new(Point::zero(), size, Point::zero(), Point::new(24.0, 30.0));
    element
}

/// The library takes a letter to be a square as high as a row. So in place of the label it is given
/// the label's index, padded to the right size.
fn arrow(index: usize, label: &[String]) -> Arrow {
    let Some(further_lines) = label.len().checked_sub(1) else { return Arrow::simple("") };
    let width = (label_size(label).x / ROW_HEIGHT).ceil() as usize;
    Arrow::simple(&format!("{index:width$}{}", "\n ".repeat(further_lines)))
}

/// An instruction on one line, without its alignment, or the targets that the edges show.
fn brief(instruction: &InstructionListing) -> &str {
    ["\n", ", align ", ", label "].iter().fold(&instruction.text, |text, mark| text.split(mark).next().unwrap_or(text))
}

/// The library starts and ends an edge from a block to itself at one point.
fn open_loop(points: &mut [Point]) {
    if let [start, leaving, turning, middle, arriving, end] = points
        && start.distance_to(*end) < 1.0
    {
        let up = Point::new(0.0, -ROW_HEIGHT * 0.8);
        (*start, *end) = (start.add(up), end.sub(up));
        (*leaving, *turning, *arriving) = (*start, middle.add(up), *end);
        (leaving.x, arriving.x) = ((start.x + middle.x) / 2.0, middle.x);
    }
}

impl RenderBackend for Layout {
    fn draw_text(&mut self, middle: Point, text: &str, _: &StyleAttr) {
        if let Ok(index) = text.trim().parse::<usize>() {
            self.labels[index].0 = middle;
        }
    }

    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        _: bool,
        heads: (bool, bool),
        _: &StyleAttr,
        _: Option<String>,
        _: &str,
    ) {
        let mut points: Vec<_> = path.iter().flat_map(|&(first, second)| [first, second]).collect();
        open_loop(&mut points);
        self.curves.push(Curve { points, is_backward: heads.0 });
    }

    fn draw_rect(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>, _: Option<ClipHandle>) {}
    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}
    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}

impl Layout {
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

fn svg(function: &FunctionListing, layout: &Layout, lines: &Lines) -> Markup {
    let (corner, size) = layout.bounds();
    html! {
        svg viewBox={ (pair(corner)) " " (pair(size)) } style={ "--width:" (size.x.round()) "px" } {
            @for (index, (block, (corner, size))) in function.blocks.iter().zip(&layout.blocks).enumerate() {
                foreignObject x=(corner.x.round()) y=(corner.y.round()) width=(size.x.round()) height=(size.y.round()) {
                    div.block.dead-end[block.instructions.last().is_some_and(|last| last.text == "unreachable")] {
                        p.label { (block.label) }
                        @for it in &block.instructions {
                            p class=[phi_class(it)] data-line=[line_of(it, index, function, lines)] { (brief(it)) }
                        }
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
