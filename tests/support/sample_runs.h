#pragma once

#include <QString>

/// Training runs, laid out as Transformers' Trainer saves them.
namespace loupe::testing {

/// Of three layers, of which h.0 is frozen and h.1 is multiplied by `gain`. Returns the checkpoint's folder.
QString writeStep(const QString& run, int step, float gain, float secondMoment = 1e-4F);

/// h.1.weight grows at step 15, its second moment overflows at 20, and it has a NaN at 100.
void writeDivergingRun(const QString& run);

/// Has all the files under a folder seem that many seconds old.
void backdate(const QString& folder, int seconds);

} // namespace loupe::testing
