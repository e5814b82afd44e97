package tarn.query.engine.series.held;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Sort;
import tarn.columns.aggregate.SpillingAggregation;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.sort.BlockSorter;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.RowSelection;
import tarn.query.engine.operator.OperatorContext;

/** One attempt at held values: it reads spans, sorts and joins them, and adds up each group. */
final class HeldValuesPass implements AutoCloseable {
    private final HeldValuesLayout layout;
    private final ReadingSource source;
    private final Aggregate spanCall;
    private final boolean inOrder;
    private final OperatorContext context;
    private final int spanWidth;
    private final List<ColumnType> totalTypes;
    private final BlockSorter sorter;
    private final SpillingAggregation totals;

    /**
     * With {@code inOrder}, the rows are fetched in time order and the spans are made here, so that none can overlap.
     */
    HeldValuesPass(
            HeldValuesLayout layout,
            ReadingSource source,
            Aggregate spanCall,
            boolean inOrder,
            OperatorContext context) {
        this.layout = layout;
        this.source = source;
        this.spanCall = spanCall;
        this.inOrder = inOrder;
        this.context = context;
        spanWidth = SpanColumns.width(layout.signals().size());
        totalTypes = layout.totals().types();
        totals = new SpillingAggregation(layout.totals(), context.cancellation());
        sorter = new BlockSorter(
                IntStream.range(0, layout.series().size() + SpanColumns.PLACE_WIDTH)
                        .mapToObj(i -> new Sort(i, false, true))
                        .toList(),
                Fragment.Select.ALL,
                context.parallel());
    }

    /** Pushes the result, unless spans overlap. */
    SpanOverlaps run(BlockSink sink) {
        if (!layout.bounds().isEmpty()) {
            // The latest times are read first. Rows that arrive meanwhile then leave no hole before those that were
            // seen.
            OutsideReadings outside = new OutsideReadings(layout, source, context.cancellation());
            readOutside(outside.after());
            readInside();
            readOutside(outside.before());
        }
        int keyCount = layout.scanKeys().size();
        BucketCredits credits = new BucketCredits(layout, block -> {
            context.cancellation().check();
            List<Vector> sums =
                    block.vectors().subList(keyCount, block.vectors().size());
            addToTotals(block, sums, totalTypes.size() - sums.size());
            return true;
        });
        SpanStitcher stitcher = new SpanStitcher(layout, credits);
        sorter.finish(block -> {
            context.cancellation().check();
            return stitcher.accept(block);
        });
        long spilled = sorter.spilledBytes();
        sorter.close();
        if (stitcher.overlaps().isEmpty()) {
            credits.flush();
            List<Expr> results = layout.results();
            totals.pushResults(block -> sink.accept(ExpressionEvaluator.project(results, block)));
        }
        spilled += totals.spilledBytes();
        if (spilled > 0) {
            context.count("spilled bytes", spilled);
        }
        return stitcher.overlaps();
    }

    private void readInside() {
        int keyCount = layout.scanKeys().size();
        read(layout.isInside(), layout.partials(spanCall), partial -> {
            List<Vector> states =
                    partial.vectors().subList(keyCount, partial.vectors().size() - spanWidth);
            addToTotals(partial, states, layout.resultKeys().size());
            return addSpans(partial);
        });
    }

    private void readOutside(TimeRanges times) {
        if (!times.isEmpty()) {
            read(
                    times.toCondition(layout.time()),
                    new Fragment.Group(layout.series(), List.of(spanCall)),
                    this::addSpans);
        }
    }

    private void read(Expr condition, Fragment.Group group, BlockSink sink) {
        if (inOrder) {
            source.groupInOrder(condition, group, layout.readingOrder(), sink);
        } else {
            source.group(condition, group, sink);
        }
    }

    private boolean addSpans(Block partial) {
        List<Vector> all = partial.vectors();
        List<Vector> vectors = new ArrayList<>(all.subList(0, layout.series().size()));
        vectors.addAll(all.subList(all.size() - spanWidth, all.size()));
        RowSelection spans = RowSelection.all(partial.rows());
        spans.dropNulls(all.get(all.size() - spanWidth));
        if (spans.count() > 0) {
            vectors.replaceAll(spans::applyTo);
            sorter.add(BlockOps.of(spans.count(), vectors));
            context.count("spans", spans.count());
        }
        return true;
    }

    /** Merges some aggregates' states, which begin at a column of the totals. The block starts with the scan's keys. */
    private void addToTotals(Block block, List<Vector> states, int firstColumn) {
        Block byPosition = BlockOps.of(block.rows(), block.vectors());
        List<Vector> vectors = new ArrayList<>(
                ExpressionEvaluator.project(layout.resultKeys(), byPosition).vectors());
        Map<ColumnType, Vector> nulls = new EnumMap<>(ColumnType.class);
        for (int column = vectors.size(); column < totalTypes.size(); column++) {
            vectors.add(
                    column >= firstColumn && column < firstColumn + states.size()
                            ? states.get(column - firstColumn)
                            : nulls.computeIfAbsent(
                                    totalTypes.get(column), type -> Vector.ofNulls(type, block.rows())));
        }
        totals.merge(BlockOps.of(block.rows(), vectors));
    }

    @Override
    public void close() {
        sorter.close();
        totals.close();
    }
}
