#pragma once

// Packs, folders, and a cache of the assets that files name.

#include <keel/resource/asset.hpp>
#include <keel/resource/asset_builder.hpp>
#include <keel/resource/asset_cache.hpp>
#include <keel/resource/asset_codec.hpp>
#include <keel/resource/asset_cycles.hpp>
#include <keel/resource/asset_entry.hpp>
#include <keel/resource/asset_group.hpp>
#include <keel/resource/asset_handle.hpp>
#include <keel/resource/asset_inputs.hpp>
#include <keel/resource/asset_job.hpp>
#include <keel/resource/asset_loader.hpp>
#include <keel/resource/asset_reloader.hpp>
#include <keel/resource/asset_requests.hpp>
#include <keel/resource/asset_runner.hpp>
#include <keel/resource/asset_size.hpp>
#include <keel/resource/asset_store.hpp>
#include <keel/resource/asset_threads.hpp>
#include <keel/resource/compression.hpp>
#include <keel/resource/dependencies.hpp>
#include <keel/resource/eviction.hpp>
#include <keel/resource/folder.hpp>
#include <keel/resource/folder_lister.hpp>
#include <keel/resource/key.hpp>
#include <keel/resource/letter_case.hpp>
#include <keel/resource/pack.hpp>
#include <keel/resource/pack_batch.hpp>
#include <keel/resource/pack_builder.hpp>
#include <keel/resource/pack_file.hpp>
#include <keel/resource/pack_index.hpp>
#include <keel/resource/pack_pieces.hpp>
#include <keel/resource/source.hpp>
#include <keel/stream.hpp>
