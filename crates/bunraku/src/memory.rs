//! The allocator.

use std::alloc::{GlobalAlloc, Layout};
use std::ffi::CStr;
use std::ptr::null_mut;
use tikv_jemallocator::Jemalloc;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

/// jemalloc, but for its `realloc`: that takes ten times as long as the default, which copies to a new block.
struct Allocator;

#[expect(unsafe_code, reason = "an allocator's interface is unsafe")]
// SAFETY: every call goes on to jemalloc as it came.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { Jemalloc.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { Jemalloc.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { Jemalloc.dealloc(block, layout) }
    }
}

/// A compile mostly waits for memory, and what one node frees the next needs again: so huge pages, which are kept.
/// Large slabs, and a thread's cache that is seldom trimmed, keep most of that off the allocator's slow paths.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "jemalloc finds its settings by this name")]
#[unsafe(export_name = "_rjem_malloc_conf")]
static SETTINGS: &[u8; 96] =
    b"thp:always,dirty_decay_ms:-1,narenas_ratio:1,slab_sizes:1-14336:16,tcache_gc_incr_bytes:8388608\0";

/// The bytes that this thread has allocated, less those that it has freed. jemalloc counts both in any case.
pub fn held_by_this_thread() -> i64 {
    counter(c"thread.allocated").wrapping_sub(counter(c"thread.deallocated")).cast_signed()
}

#[expect(unsafe_code, reason = "jemalloc's interface is in C")]
fn counter(name: &CStr) -> u64 {
    let (mut count, mut size) = (0_u64, size_of::<u64>());
    // SAFETY: jemalloc writes at most `size` bytes to `count`, and is given no new value to read.
    unsafe { tikv_jemalloc_sys::mallctl(name.as_ptr(), (&raw mut count).cast(), &raw mut size, null_mut(), 0) };
    count
}
