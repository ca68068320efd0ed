#include "ui/common/concern_text.h"

#include "ui/common/wording.h"

namespace loupe {

QString ConcernText::headline(Concern concern, std::int64_t tensors, std::int64_t unusedBytes) {
    const auto counted = [&](const QString& one, const QString& many) { return wording::plural(tensors, one, many); };
    switch (concern) {
    case Concern::Nan: return counted(tr("1 tensor holds NaN"), tr("%1 tensors hold NaN"));
    case Concern::Infinity: return counted(tr("1 tensor holds infinities"), tr("%1 tensors hold infinities"));
    case Concern::Undecodable: return counted(tr("1 tensor cannot be read"), tr("%1 tensors cannot be read"));
    case Concern::AllZero: return counted(tr("1 tensor is all zeros"), tr("%1 tensors are all zeros"));
    case Concern::Outlier: return counted(tr("1 tensor has extreme outliers"), tr("%1 tensors have extreme outliers"));
    case Concern::UnusedBytes: return tr("%1 are used by no tensor").arg(wording::bytes(unusedBytes));
    case Concern::Tied: return tr("%1 tensors are tied").arg(wording::count(tensors));
    case Concern::Overlapping: break;
    }
    return counted(tr("1 tensor overlaps another"), tr("%1 tensors overlap"));
}

QString ConcernText::remark(Concern concern) {
    switch (concern) {
    case Concern::Nan: return tr("Holds NaN");
    case Concern::Infinity: return tr("Holds infinities");
    case Concern::Undecodable: return tr("Cannot be read");
    case Concern::AllZero: return tr("Is all zeros");
    case Concern::Outlier: return tr("Has extreme outliers");
    case Concern::UnusedBytes: return tr("Was saved with bytes that no tensor uses");
    case Concern::Tied: return tr("Is tied to another tensor");
    case Concern::Overlapping: break;
    }
    return tr("Overlaps another tensor");
}

QStringList ConcernText::remarks(Concerns concerns) {
    QStringList list;
    for (const Concern concern : allConcerns)
        if (concerns.has(concern))
            list << remark(concern);
    return list;
}

QString ConcernText::explanation(Concern concern) {
    switch (concern) {
    case Concern::Nan: return tr("Not a number. It spreads to everything that is computed from it.");
    case Concern::Infinity: return tr("Often an overflow in a cast to a narrow type. In a mask it may be meant.");
    case Concern::Undecodable:
        return tr("The Inspector gives the reason for each. The other tensors are not affected.");
    case Concern::AllZero: return tr("It may never have been trained, or never have been loaded.");
    case Concern::Outlier:
        return tr("The largest magnitude is at least %1 times the root mean square. Such tensors quantize badly.")
            .arg(alarmingOutlierScore);
    case Concern::UnusedBytes:
        return tr(
            "Saving a slice saves all of its parent, which anyone with the file can recover. Save a clone instead.");
    case Concern::Tied: return tr("They are names for the same elements: a change to one is a change to the other.");
    case Concern::Overlapping: break;
    }
    return tr("They are views of one storage, and have some of their elements in common.");
}

} // namespace loupe
