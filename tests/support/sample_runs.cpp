#include "tests/support/sample_runs.h"

#include "tests/support/sample_files.h"

#include <QDir>

#include <cmath>
#include <filesystem>

namespace loupe::testing {

QString writeStep(const QString& run, int step, float gain, float secondMoment) {
    QString folder = QString("%1/checkpoint-%2").arg(run).arg(step);
    QDir().mkpath(folder);
    const Shape shape = {40, 60};
    NamedValues growing = noise("h.1.weight", shape, 1);
    for (float& value : growing.values)
        value *= std::isnan(gain) ? 1 : gain;
    growing.values[70] = std::isnan(gain) ? gain : growing.values[70];
    writeSafetensors(folder + "/model.safetensors",
                     {noise("h.0.weight", shape, 0), growing, noise("h.2.weight", shape, 2 + step)});
    writeSafetensors(folder + "/optimizer.safetensors", {{"state.0.exp_avg_sq", shape, std::vector(2400, secondMoment)},
                                                         {"state.1.exp_avg_sq", shape, std::vector(2400, 1e-4F)}});
    const QString loss = std::isnan(gain) ? "NaN" : QString::number(1.0 / (step == 15 ? 16 : std::max(step, 1)));
    writeFile(folder + "/trainer_state.json",
              QString(R"({"global_step": %1, "log_history": [{"step": %1, "loss": %2, "grad_norm": %2}]})")
                  .arg(step)
                  .arg(loss)
                  .toUtf8());
    return folder;
}

void writeDivergingRun(const QString& run) {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    writeStep(run, 5, 1);
    writeStep(run, 10, 1);
    writeStep(run, 15, 10);
    writeStep(run, 20, 100, infinity);
    writeStep(run, 100, std::nanf(""), infinity);
    backdate(run, 100);
}

void backdate(const QString& folder, int seconds) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.toStdString()))
        last_write_time(entry.path(), std::filesystem::file_time_type::clock::now() - std::chrono::seconds(seconds));
}

} // namespace loupe::testing
