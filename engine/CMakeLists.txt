loupe_layer(platform
  SOURCES
    platform/error.cpp
    platform/file.cpp
    platform/glob.cpp
    platform/limits.cpp
    platform/memory.cpp
    platform/os_$<IF:$<PLATFORM_ID:Windows>,windows,posix>.cpp
    platform/parallel.cpp
    platform/paths.cpp
    platform/range_set.cpp
    platform/text.cpp
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE loupe_utfcpp TBB::tbb)

loupe_layer(graph
  SOURCES
    graph/card.cpp
    graph/circuit.cpp
    graph/columns.cpp
    graph/dot.cpp
    graph/first_fault.cpp
    graph/graph.cpp
    graph/rows.cpp
    graph/scene.cpp
    graph/scopes.cpp
  PUBLIC loupe_platform)

loupe_layer(tensor
  SOURCES
    tensor/buffer.cpp
    tensor/computed_source.cpp
    tensor/decoded_source.cpp
    tensor/dtype.cpp
    tensor/element.cpp
    tensor/footprint.cpp
    tensor/gather.cpp
    tensor/layout.cpp
    tensor/lineage.cpp
    tensor/overlap.cpp
    tensor/pieces.cpp
    tensor/relation.cpp
    tensor/replica.cpp
    tensor/slice_text.cpp
    tensor/small_floats.cpp
    tensor/source.cpp
    tensor/storage.cpp
    tensor/tensor.cpp
    tensor/write_journal.cpp
  PUBLIC loupe_platform)

loupe_layer(formats
  SOURCES
    formats/archive/inflate_source.cpp
    formats/archive/tar_archive.cpp
    formats/archive/zip_archive.cpp
    formats/byte_cursor.cpp
    formats/chunks/chunked_source.cpp
    formats/chunks/codecs.cpp
    formats/companion.cpp
    formats/foreign_files.cpp
    formats/format.cpp
    formats/gguf/block_types.cpp
    formats/gguf/gguf.cpp
    formats/image/image.cpp
    formats/image/jpeg.cpp
    formats/image/png.cpp
    formats/json.cpp
    formats/matlab/arrays.cpp
    formats/model_folder.cpp
    formats/numpy/fields.cpp
    formats/numpy/npy.cpp
    formats/numpy/numpy_type.cpp
    formats/numpy/pickled_array.cpp
    formats/onnx/entry_reader.cpp
    formats/onnx/onnx.cpp
    formats/protobuf.cpp
    formats/python/latin1_source.cpp
    formats/python/literal.cpp
    formats/python/pickle.cpp
    formats/python/value.cpp
    formats/raw_bytes.cpp
    formats/registry.cpp
    formats/safetensors.cpp
    formats/selection.cpp
    formats/shard_index.cpp
    formats/sparse.cpp
    formats/tensor_file.cpp
    formats/tensorflow/checkpoint.cpp
    formats/tensorflow/sorted_table.cpp
    formats/tensorflow/tfjs.cpp
    formats/text_tensor.cpp
    formats/torch/checkpoint_structure.cpp
    formats/torch/checkpoint_walk.cpp
    formats/torch/legacy_containers.cpp
    formats/torch/pytorch.cpp
    formats/torch/quantized.cpp
    formats/torch/tensor_builder.cpp
    formats/torch/torch7.cpp
    formats/torch/torch_storage.cpp
    formats/torch/zip_container.cpp
    formats/writers/content.cpp
    formats/writers/csv_writer.cpp
    formats/writers/npy_writer.cpp
    formats/writers/pytorch_writer.cpp
    formats/writers/safetensors_writer.cpp
    formats/writers/writers.cpp
    formats/writers/zip_writer.cpp
    formats/zarr/array.cpp
    formats/zarr/fill_value.cpp
    formats/zarr/metadata.cpp
    formats/zarr/store.cpp
    formats/zarr/zarr.cpp
  PUBLIC loupe_tensor
  PRIVATE hwy::hwy loupe_optional PkgConfig::libzip PkgConfig::turbojpeg PNG::PNG simdjson::simdjson ZLIB::ZLIB)
if(LOUPE_HAS_HDF5)
  target_sources(loupe_formats PRIVATE
    formats/hdf5/chunk_index.cpp
    formats/hdf5/dataset.cpp
    formats/hdf5/global_heap.cpp
    formats/hdf5/hdf5.cpp
    formats/hdf5/library.cpp
    formats/hdf5/members.cpp
    formats/hdf5/new_layouts.cpp
    formats/hdf5/object.cpp
    formats/matlab/version73.cpp)
endif()
if(LOUPE_HAS_MATIO)
  target_sources(loupe_formats PRIVATE formats/matlab/version5.cpp)
endif()
if(LOUPE_HAS_CSV)
  target_sources(loupe_formats PRIVATE
    formats/table/cell.cpp
    formats/table/opening.cpp
    formats/table/rows.cpp
    formats/table/table.cpp)
endif()

loupe_layer(kernel
  SOURCES
    kernel/backend.cpp
    kernel/kernels.cpp
    kernel/packing.cpp
  PUBLIC loupe_tensor)

add_subdirectory(cpu)
add_subdirectory(vulkan)

loupe_layer(ops
  SOURCES
    ops/arrange.cpp
    ops/backends.cpp
    ops/creation.cpp
    ops/dispatcher.cpp
    ops/einsum.cpp
    ops/elementwise.cpp
    ops/elementwise_gradient.cpp
    ops/host.cpp
    ops/indexing.cpp
    ops/linear_algebra.cpp
    ops/lines.cpp
    ops/matmul.cpp
    ops/reductions.cpp
    ops/reductions_gradient.cpp
    ops/views.cpp
    ops/windows.cpp
    ops/windows_gradient.cpp
  PUBLIC loupe_kernel
  PRIVATE loupe_cpu loupe_vulkan)

loupe_layer(autograd
  SOURCES
    autograd/adjoint.cpp
    autograd/tape.cpp
  PUBLIC loupe_ops)

loupe_layer(analysis
  SOURCES
    analysis/alignment.cpp
    analysis/cast.cpp
    analysis/difference.cpp
    analysis/error_maps.cpp
    analysis/mosaic.cpp
    analysis/packing.cpp
    analysis/search.cpp
    analysis/sharing.cpp
    analysis/simd/bins.cpp
    analysis/simd/convert.cpp
    analysis/simd/distance.cpp
    analysis/simd/pooling.cpp
    analysis/simd/sums.cpp
    analysis/statistics.cpp
    analysis/summary.cpp
    analysis/tally.cpp
    analysis/tile.cpp
    analysis/walk.cpp
  PUBLIC loupe_tensor
  PRIVATE hwy::hwy TBB::tbb)

# As in the CPU back end, NEON serves where there is SVE.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set_property(TARGET loupe_formats loupe_analysis APPEND PROPERTY
    COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
endif()

loupe_layer(model
  SOURCES
    model/inputs.cpp
    model/operation.cpp
    model/operators/constants.cpp
    model/operators/elementwise.cpp
    model/operators/indexing.cpp
    model/operators/normalisations.cpp
    model/operators/products.cpp
    model/operators/reductions.cpp
    model/operators/resizing.cpp
    model/operators/shapes.cpp
    model/operators/windows.cpp
    model/plan.cpp
    model/resampling.cpp
    model/run.cpp
  PUBLIC loupe_formats loupe_graph loupe_ops
  PRIVATE loupe_analysis)

add_subdirectory(script)

loupe_layer(workspace
  SOURCES
    workspace/backend_comparison.cpp
    workspace/compact_copy.cpp
    workspace/comparison.cpp
    workspace/concerns.cpp
    workspace/console.cpp
    workspace/console_graph.cpp
    workspace/console_run.cpp
    workspace/conversion.cpp
    workspace/engine.cpp
    workspace/engine_thread.cpp
    workspace/history.cpp
    workspace/lesson.cpp
    workspace/listing.cpp
    workspace/memory_ledger.cpp
    workspace/name_matching.cpp
    workspace/name_tree.cpp
    workspace/pool.cpp
    workspace/publisher.cpp
    workspace/recall.cpp
    workspace/replay.cpp
    workspace/scan.cpp
    workspace/session.cpp
    workspace/step.cpp
    workspace/step_files.cpp
    workspace/storage_scene.cpp
    workspace/workspace_file.cpp
  PUBLIC loupe_analysis loupe_model loupe_script
  PRIVATE simdjson::simdjson TBB::tbb)
include(workspace/lessons.cmake)
