#include "engine/model/operation.h"
#include "engine/ops/arrange.h"
#include "engine/ops/indexing.h"
#include "engine/ops/lines.h"
#include "engine/ops/products.h"
#include "engine/ops/reductions.h"

#include <cmath>

// Queries, keys and values are [batch, heads, tokens, width] here, and scores [batch, heads, queries, keys].
namespace loupe::model {
namespace {

using enum ops::Function;
using ops::Term;

/// From [batch, tokens, heads · width].
Tensor inHeads(const Tensor& tokens, std::int64_t heads) {
    if (tokens.rank() != 3 || tokens.shape()[2] % heads != 0)
        fail("the shape {} cannot be cut into {} heads", ops::tupleText(tokens.shape()), heads);
    const Shape& shape = tokens.shape();
    return ops::swapAxes(ops::reshape(tokens, {shape[0], shape[1], heads, shape[2] / heads}), 1, 2);
}

Tensor headsJoined(const Tensor& heads) {
    const Shape& shape = heads.shape();
    return ops::reshape(ops::swapAxes(heads, 1, 2), {shape[0], shape[2], shape[1] * shape[3]});
}

Tensor forEachSample(const Tensor& numbers) {
    return ops::cast(ops::reshape(numbers, {-1, 1, 1, 1}), Scalar::Int64);
}

class Attending {
public:
    Attending(const Operation& op, const Tensor& queries, const Tensor& keys) : m_op(&op), m_scores(op.term()) {
        const double given = op.real("scale", 0);
        const double scale = given != 0 ? given : 1 / std::sqrt(static_cast<double>(queries.shape()[3]));
        m_heads = queries.shape()[1];
        m_scores =
            m_scores.with(ops::matmul(queries, ops::swapAxes(shared(keys), 2, 3), kernel::computeType(op.type()))) *
            scale;
        if (const double cap = op.real("softcap", 0); cap > 0)
            m_scores = (m_scores / cap).apply(Tanh) * cap;
        op.show("scores", m_scores);
    }

    Term keyPlaces() const { return positionsAlong(3, 4, scores().shape()[3]); }

    /// How far back each key is from each query, if the first query stands at `start` among the keys.
    Term distances(const Tensor& start) const {
        return positionsAlong(2, 4, scores().shape()[2]) + start - keyPlaces();
    }

    void add(const Tensor& bias) { m_scores = m_scores + bias; }
    void allowOnly(const Tensor& allowed, double otherwise = -HUGE_VAL) {
        add(m_scores.with(allowed).choose(0, otherwise));
    }

    const Tensor& scores() const { return m_scores; }

    /// A query that may see no key gives its attention to none.
    Tensor weights() const {
        const Term peak = m_scores.with(ops::reduce(ops::Reduction::Max, m_scores, {Axes{3}, true}, scores().scalar()));
        return peak.equals(-HUGE_VAL).choose(0, ops::softmax(m_scores, 3));
    }

    Tensor mix(const Tensor& shares, const Tensor& values) const {
        return ops::matmul(ops::cast(m_op->show("weights", shares), m_op->type()), shared(values), m_op->type());
    }

private:
    /// Several heads of queries may have one of keys and values.
    Tensor shared(const Tensor& heads) const {
        const std::int64_t own = heads.shape()[1];
        return own == m_heads || own == 0 ? heads : ops::repeat(heads, 1, {m_heads / own});
    }

    const Operation* m_op;
    std::int64_t m_heads = 0;
    Term m_scores;
};

Tensor afterCache(const Operation& op, std::size_t cache, const Tensor& fresh) {
    return op.has(cache) ? ops::concatenate({op[cache], fresh}, 2, fresh.scalar()) : fresh;
}

void applyMask(Attending& attending, const Tensor& mask) {
    const bool isOfTruths = mask.scalar() == Scalar::Bool;
    std::vector<ops::Margins> margins(mask.rank());
    margins.at(ops::axisOf(-1, mask.rank())).after =
        std::max<std::int64_t>(attending.scores().shape()[3] - mask.shape().back(), 0);
    const Tensor whole = ops::pad(mask, margins, isOfTruths ? ops::scalar(false) : ops::scalar(-HUGE_VAL));
    isOfTruths ? attending.allowOnly(whole) : attending.add(whole);
}

Tensors attention(const Operation& op) {
    const bool isJoined = op[0].rank() == 3;
    const auto heads = [&](std::size_t input, std::string_view count) {
        return isJoined ? inHeads(op[input], op.count(count)) : op.ofRank(input, 4);
    };
    const Tensor queries = heads(0, "q_num_heads");
    const Tensor keys = afterCache(op, 4, heads(1, "kv_num_heads"));
    const Tensor values = afterCache(op, 5, heads(2, "kv_num_heads"));
    Attending attending(op, queries, keys);
    const Tensor unmasked = attending.scores();
    if (op.has(3))
        applyMask(attending, op[3]);
    const Term back =
        attending.distances(op.has(4)   ? ops::scalar(op[4].shape()[2])
                            : op.has(6) ? (Term(forEachSample(op[6])) - ops::scalar(queries.shape()[2])).tensor()
                                        : ops::scalar(false));
    if (const std::int64_t ahead = op.integer("is_causal", 0) != 0 ? 0 : op.integer("right_window_size", -1);
        ahead >= 0)
        attending.allowOnly(-back <= ops::scalar(ahead));
    if (const std::int64_t behind = op.integer("left_window_size", -1); behind >= 0)
        attending.allowOnly(back <= ops::scalar(behind));
    if (op.has(6))
        attending.allowOnly(attending.keyPlaces() < forEachSample(op[6]));
    const Tensor weights = attending.weights();
    const Tensor mixed = attending.mix(weights, values);
    const std::int64_t mode = op.integer("qk_matmul_output_mode", 0);
    return {isJoined ? headsJoined(mixed) : mixed, keys, values,
            ops::cast(mode < 2    ? unmasked
                      : mode == 2 ? attending.scores()
                                  : weights,
                      op.type())};
}

/// The tables are [batch or 1, tokens, half the width that turns].
Tensor rotated(const Tensor& heads, const Tensor& cosines, const Tensor& sines, bool isInterleaved) {
    if (cosines.rank() != 3 || sines.rank() != 3)
        fail("its cosines have the shape {}", ops::tupleText(cosines.shape()));
    const std::int64_t half = cosines.shape()[2];
    Tensor result = ops::copy(heads);
    const auto part = [&](const Tensor& whole, std::int64_t which) {
        return isInterleaved ? ops::slice(whole, 3, {which, 2 * half, 2}) : ops::narrow(whole, 3, which * half, half);
    };
    const Term cosine(ops::unsqueeze(cosines, 1), kernel::computeType(heads.scalar()));
    const Term sine = cosine.with(ops::unsqueeze(sines, 1));
    ops::copyInto(part(result, 0), cosine * part(heads, 0) - sine * part(heads, 1));
    ops::copyInto(part(result, 1), sine * part(heads, 0) + cosine * part(heads, 1));
    return result;
}

Tensor rowsAt(const Tensor& table, const Tensor& places) {
    return ops::Picks::slices(table, 0, places).gather();
}

Tensor rotaryEmbedding(const Operation& op) {
    const bool isContributed = op.node().domain == "com.microsoft";
    const std::size_t cosines = isContributed ? 2 : 1;
    const std::size_t ids = isContributed ? 1 : 3;
    const bool isJoined = op[0].rank() == 3;
    const std::int64_t tableWidth = op[cosines].shape()[ops::axisOf(-1, op[cosines].rank())];
    const Tensor heads =
        !isJoined
            ? op.ofRank(0, 4)
            : inHeads(op[0],
                      op.integer("num_heads", 0) != 0
                          ? op.count("num_heads")
                          : std::max<std::int64_t>(op[0].shape()[2] / std::max<std::int64_t>(2 * tableWidth, 1), 1));
    const std::int64_t turning = op.integer("rotary_embedding_dim", 0);
    const auto table = [&](std::size_t input) {
        const Tensor rows =
            !op.has(ids)
                ? op.ofRank(input, 3)
                : rowsAt(op.ofRank(input, 2),
                         op[ids].rank() == 2 ? op[ids] : (positionsAlong(1, 2, heads.shape()[2]) + op[ids]).tensor());
        return turning > 0 ? ops::narrow(rows, 2, 0, turning / 2) : rows;
    };
    const Tensor result = rotated(heads, table(cosines), table(cosines + 1), op.integer("interleaved", 0) != 0);
    return isJoined ? headsJoined(result) : result;
}

/// The new keys and values are written into the cache where each sample has got to.
Tensors groupedQueryAttention(const Operation& op) {
    if (op.integer("smooth_softmax", 0) > 0 || op.has(11))
        fail("smooth softmax and sinks are not supported");
    const std::int64_t queryHeads = op.count("num_heads");
    const std::int64_t keyHeads = op.count("kv_num_heads");
    Tensors parts = op.has(1)
                        ? Tensors{inHeads(op[0], queryHeads), inHeads(op[1], keyHeads), inHeads(op[2], keyHeads)}
                        : ops::split(inHeads(op[0], queryHeads + 2 * keyHeads), 1, {queryHeads, keyHeads, keyHeads});
    const std::int64_t tokens = parts[0].shape()[2];
    const std::int64_t total = std::max(op.wholeAt(6), tokens);
    const Term lengths = Term(forEachSample(op[5])) + 1;
    const Term start = total == tokens ? lengths * 0 : (lengths - ops::scalar(tokens)).apply(Maximum, 0);
    const Term places = positionsAlong(2, 4, tokens) + start;
    if (op.integer("do_rotary", 0) != 0) {
        const Tensor ids = op.has(9) ? op.ofRank(9, 2) : ops::reshape(places, {-1, tokens});
        for (const int part : {0, 1})
            parts[part] =
                rotated(parts[part], rowsAt(op[7], ids), rowsAt(op[8], ids), op.integer("rotary_interleaved", 0) != 0);
    }
    for (const int part : {1, 2}) {
        Shape empty = parts[part].shape();
        empty[2] = 0;
        const Tensor past = op.has(part + 2) ? op.ofRank(part + 2, 4) : ops::zeros(op.type(), empty);
        const Tensor cache =
            ops::pad(past, {{}, {}, {0, std::max<std::int64_t>(total - past.shape()[2], 0)}, {}}, ops::scalar(false));
        ops::Picks::along(cache, 2, ops::broadcastTo(places, parts[part].shape())).scatter(parts[part]);
        parts[part] = cache;
    }
    Attending attending(op, parts[0], parts[1]);
    if (op.has(10))
        applyMask(attending, op[10]);
    const Term back = attending.distances(start);
    attending.allowOnly(-back <= 0);
    if (const std::int64_t window = op.integer("local_window_size", -1); window > 0)
        attending.allowOnly(back < ops::scalar(window));
    return {headsJoined(attending.mix(attending.weights(), parts[2])), parts[1], parts[2]};
}

/// ONNX Runtime's older operators. Their mask has each sample's length, or a one for each key that counts.
Tensor attendedWithPadding(const Operation& op, const Tensors& parts, const std::optional<Tensor>& mask,
                           const std::optional<Tensor>& bias) {
    Attending attending(op, parts[0], parts[1]);
    const double penalty = op.real("mask_filter_value", -10000);
    if (mask && mask->rank() == 1)
        attending.allowOnly(attending.keyPlaces() < forEachSample(*mask), penalty);
    else if (mask && mask->rank() > 1)
        attending.allowOnly(
            ops::cast(ops::reshape(*mask, {mask->shape().front(), 1, -1, mask->shape().back()}), Scalar::Bool),
            penalty);
    if (bias)
        attending.add(*bias);
    if (op.integer("unidirectional", 0) != 0)
        attending.allowOnly(-attending.distances(ops::scalar(parts[1].shape()[2] - parts[0].shape()[2])) <= 0);
    return headsJoined(attending.mix(attending.weights(), parts[2]));
}

Tensors multiHeadAttention(const Operation& op) {
    if (op.has(8))
        fail("a cache that is written in place is not supported");
    Tensors parts;
    for (std::int64_t start = 0; const std::size_t input : {0, 1, 2}) {
        const bool isCut = input > 0 && op[input].rank() == 4;
        const std::int64_t width = isCut ? 0 : op.ofRank(input, 3).shape()[2];
        parts.push_back(isCut ? op[input]
                              : inHeads(op.has(3)
                                            ? (Term(op[input]) + ops::narrow(op.ofRank(3, 1), 0, start, width)).tensor()
                                            : op[input],
                                        op.count("num_heads")));
        start += width;
    }
    parts = {parts[0], afterCache(op, 6, parts[1]), afterCache(op, 7, parts[2])};
    return {attendedWithPadding(op, parts, op.ifGiven(4), op.ifGiven(5)), parts[1], parts[2]};
}

Tensors projectedAttention(const Operation& op) {
    if (op.has(6) || op.integer("do_rotary", 0) != 0)
        fail("rotation, and a cache that is written in place, are not supported");
    const Term product(ops::matmul(op.ofRank(0, 3), op.ofRank(1, 2), op.type()));
    const Integers widths = op.attribute<Integers>("qkv_hidden_sizes").value_or(Integers(3, op[1].shape()[1] / 3));
    Tensors parts = ops::split(op.show("projections", op.has(2) ? product + op[2] : product), 2, widths);
    if (parts.size() != 3)
        fail("it needs three hidden sizes");
    for (std::int64_t number = -1; Tensor & part : parts) {
        part = inHeads(part, op.count("num_heads"));
        part = op.has(4) && number >= 0
                   ? ops::concatenate({ops::select(op.ofRank(4, 5), 0, number), part}, 2, op.type())
                   : part;
        ++number;
    }
    const Tensor mixed = attendedWithPadding(op, parts, op.ifGiven(3), op.ifGiven(5));
    return op.wants(1) ? Tensors{mixed, ops::stack({parts[1], parts[2]}, 0, op.type())} : Tensors{mixed};
}

/// Its state is [batch, heads, width of keys, width of values].
Tensors linearAttention(const Operation& op) {
    const std::int64_t keyHeads = op.count("kv_num_heads");
    const std::int64_t heads = op.integer("v_num_heads", 0) != 0 ? op.count("v_num_heads") : keyHeads;
    const std::int64_t outputHeads = std::max(heads, op.count("q_num_heads"));
    const auto widened = [](const Tensor& own, std::int64_t wanted) {
        return ops::repeat(own, 1, {wanted / own.shape()[1]});
    };
    const Tensor queries = widened(inHeads(op[0], op.count("q_num_heads")), outputHeads);
    const Tensor keys = widened(inHeads(op[1], keyHeads), heads);
    const Tensor values = inHeads(op[2], heads);
    const Shape& shape = keys.shape();
    const double scale = op.real("scale", 0) != 0 ? op.real("scale", 0) : 1 / std::sqrt(static_cast<double>(shape[3]));
    const Scalar stateType = op.has(3) ? op[3].scalar() : op.type();
    Term state(op.has(3) ? op.ofRank(3, 4) : ops::zeros(op.type(), {shape[0], heads, shape[3], values.shape()[3]}),
               Scalar::Float32);
    const Tensor output = ops::blank(op.type(), {shape[0], outputHeads, shape[2], values.shape()[3]});
    const Tensor states =
        ops::blank(stateType, {shape[0], op.wants(2) ? shape[2] : 0, heads, shape[3], values.shape()[3]});
    for (std::int64_t token = 0; token < shape[2]; ++token) {
        const auto row = [&](const Tensor& all) { return ops::narrow(all, 2, token, 1); };
        if (op.has(4))
            state = state * state.with(ops::swapAxes(row(inHeads(op[4], heads)), 2, 3)).apply(Exp);
        Term update = state.with(row(values));
        if (op.has(5))
            update = (update - ops::matmul(row(keys), state, Scalar::Float32)) *
                     row(inHeads(op[5], std::max<std::int64_t>(op.ofRank(5, 3).shape()[2], 1)));
        state = state + update * ops::swapAxes(row(keys), 2, 3);
        ops::copyInto(row(output),
                      state.with(ops::matmul(row(queries), widened(state, outputHeads), Scalar::Float32)) * scale);
        if (op.wants(2))
            ops::copyInto(ops::select(states, 1, token), state);
    }
    return {headsJoined(output), ops::cast(state, stateType), states};
}

} // namespace

void addAttention(Operators& table) {
    table.add("Attention", attention);
    table.add("LinearAttention", linearAttention);
    table.add("RotaryEmbedding com.microsoft.RotaryEmbedding", rotaryEmbedding);
    table.add("com.microsoft.GroupQueryAttention", groupedQueryAttention);
    table.add("com.microsoft.MultiHeadAttention", multiHeadAttention);
    table.add("com.microsoft.Attention", projectedAttention);
}

} // namespace loupe::model
