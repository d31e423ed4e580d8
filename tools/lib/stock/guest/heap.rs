//! Room for a local that no frame of the VM can hold, from the program's own allocator.

unsafe extern "C" {
    fn __sbf_rust_alloc(size: usize, alignment: usize) -> *mut u8;
    fn __sbf_rust_dealloc(address: *mut u8, size: usize, alignment: usize);
    fn sol_log_(text: *const u8, length: usize);
    fn abort() -> !;
}

#[unsafe(no_mangle)]
unsafe fn __sbf_allocate(size: usize) -> *mut u8 {
    let message = "Error: memory allocation failed, out of memory";
    unsafe {
        let address = __sbf_rust_alloc(size, 8);
        if address as usize == 0 {
            sol_log_(message.as_ptr(), message.len());
            abort()
        }
        address
    }
}

#[unsafe(no_mangle)]
unsafe fn __sbf_release(address: *mut u8, size: usize) {
    unsafe { __sbf_rust_dealloc(address, size, 8) }
}
