//! The allocator.

#[global_allocator]
static ALLOCATOR: tikv_jemallocator::Jemalloc = tikv_jemallocator::Jemalloc;

/// A compile mostly waits for memory, and what one node frees the next needs again: so huge pages, which are kept.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "jemalloc finds its settings by this name")]
#[unsafe(export_name = "_rjem_malloc_conf")]
static SETTINGS: &[u8; 29] = b"thp:always,dirty_decay_ms:-1\0";
