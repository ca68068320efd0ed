#pragma once

#include "engine/health/finding.h"
#include "engine/health/roles.h"

#include <memory>
#include <tuple>

/// All that is kept of a checkpoint, as plain data. `fieldsOf` is for the cache.
namespace loupe::training {

/// How far training had come, by the trainer's own word.
struct Progress {
    std::optional<std::int64_t> step;
    std::optional<double> loss;
    std::optional<double> gradientNorm;

    static auto fieldsOf(auto& self) { return std::tie(self.step, self.loss, self.gradientNorm); }
};

/// What is the same of a tensor at every step.
struct Member {
    std::string file; ///< See keyOfFile.
    std::string name;
    Shape shape;
    Role role = Role::Data;
    bool isInexact = true; ///< Also if that is not known.
    bool isTiedToEarlier = false;
    bool isInModelOrder = false; ///< Whether its file lists tensors as the model defines them.
    std::int64_t group = 0;      ///< Of an optimizer's state: that of its parameter.
    std::string parameter;       ///< And its name, if the optimizer was given one.

    bool operator==(const Member&) const = default;
    static auto fieldsOf(auto& self) {
        return std::tie(self.file, self.name, self.shape, self.role, self.isInexact, self.isTiedToEarlier,
                        self.isInModelOrder, self.group, self.parameter);
    }
};

struct Figures {
    bool wasRead = false;
    std::int64_t finite = 0;
    std::int64_t nan = 0;
    std::int64_t inf = 0;
    double rms = 0; ///< Of the finite values, as are the next two.
    double low = 0;
    double high = 0;
    std::optional<double> change; ///< See Measurement.

    double largest() const { return std::max(-low, high); }
    static auto fieldsOf(auto& self) {
        return std::tie(self.wasRead, self.finite, self.nan, self.inf, self.rms, self.low, self.high, self.change);
    }
};

/// A finding, and what it is about.
struct Remark {
    FindingKind kind = FindingKind::Unread;
    std::string message;
    std::optional<Index> index;
    std::string path;                  ///< Relative to the run's folder.
    std::optional<std::size_t> member; ///< Empty if it is about the file.

    static auto fieldsOf(auto& self) { return std::tie(self.kind, self.message, self.index, self.path, self.member); }
};

struct Snapshot {
    struct File {
        std::string key;
        std::string path; ///< Relative to the run's folder.

        static auto fieldsOf(auto& self) { return std::tie(self.key, self.path); }
    };

    std::uint64_t identity = 0;
    std::uint64_t earlierIdentity = 0; ///< Of the checkpoint that the changes are from.
    Progress progress;
    std::string modelType;
    std::vector<File> files;
    std::vector<Figures> figures; ///< One for each member.
    std::vector<Remark> remarks;
    std::int64_t filesRead = 0;
    std::int64_t valuesRead = 0;
    std::shared_ptr<const std::vector<Member>> members; ///< Shared by the steps that have the same.

    const File& fileOf(const Member& member) const { return *std::ranges::find(files, member.file, &File::key); }

    static auto fieldsOf(auto& self) {
        return std::tie(self.identity, self.earlierIdentity, self.progress, self.modelType, self.files, self.figures,
                        self.remarks, self.filesRead, self.valuesRead);
    }
};

} // namespace loupe::training
