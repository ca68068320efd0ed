#pragma once

#include "engine/training/snapshot.h"

namespace loupe::training {

/// A run as a table of tensors by steps, with what went wrong in it. Plain data, which is not changed once it is
/// shared.
struct Series {
    /// A weight, or a part of the optimizer's state.
    struct Row {
        std::string name;
        Member member;
        bool isState = false;
        std::optional<std::size_t> parameter = {}; ///< Of state: the row that it belongs to, if the files settle that.
        std::string stateKey = {};                 ///< Such as "exp_avg".
        std::shared_ptr<const std::vector<std::size_t>> candidates = {}; ///< Else the rows that it may belong to.
        bool isFrozen = false;
    };

    struct Column {
        std::string name; ///< Of the checkpoint.
        std::int64_t step = 0;
        bool isDeleted = false;
        std::shared_ptr<const Snapshot> snapshot;
        bool hasChanges = false; ///< Whether those in its snapshot are from the column before.
        std::shared_ptr<const std::vector<std::int32_t>> memberOfRow = {}; ///< -1 if it lacks that tensor.
    };

    struct Event {
        std::size_t column;
        std::optional<std::size_t> row;
        std::shared_ptr<const Remark> remark;
    };

    /// Null if that checkpoint lacks it.
    const Figures* figuresAt(std::size_t row, std::size_t column) const;
    std::optional<double> changeAt(std::size_t row, std::size_t column) const;

    /// Relative to the folder. Empty if that checkpoint lacks the tensor.
    std::string fileAt(std::size_t row, std::size_t column) const;

    /// Why a file of that checkpoint, or a part of one, was not read. Null if all was.
    const Remark* unreadFileAt(std::size_t column) const;

    /// Empty if it is about a file.
    std::optional<std::string> tensorOf(const Event& event) const;

    std::string folder;
    std::vector<Row> rows;
    std::vector<Column> columns;
    std::vector<Progress> log; ///< The trainer's, or else what the checkpoints say. Each has a step.
    std::vector<Event> events; ///< By step, and then the worst first. A note is there only where it begins.
    std::optional<Event> firstTrouble;
    Severity worst = Severity::None; ///< A loss that blows up counts as a warning.
    std::string story;               ///< What happened, in a sentence or three.
};

/// `columns` need their first four fields.
Series seriesOf(std::string folder, std::vector<Series::Column> columns, std::vector<Progress> log);

} // namespace loupe::training
