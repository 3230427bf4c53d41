; Callbacks for NumPy's allocator, in LLVM's language so that no C compiler is needed.
; The first four pass the request on to NumPy's own allocator, with a 16-byte header in front that
; remembers the block's size and the epoch in which it was made. NumPy holds the GIL here.
; Pointers are typed, because the LLVM in llvmlite 0.44 reads no others by default.
;
; The context is handlers.py's Context:
;   0 allocations  1 bytes  2 live  3 peak  4 epoch  5 limit  6 changed  7 refused
;   8 underlying context  9 malloc  10 calloc  11 realloc  12 free

define private i64* @field(i64* %context, i64 %index) {
  %address = getelementptr i64, i64* %context, i64 %index
  ret i64* %address
}

define private i64 @get(i64* %context, i64 %index) {
  %address = call i64* @field(i64* %context, i64 %index)
  %value = load i64, i64* %address
  ret i64 %value
}

define private i64* @pointer(i64* %context, i64 %index) {
  %address = call i64 @get(i64* %context, i64 %index)
  %value = inttoptr i64 %address to i64*
  ret i64* %value
}

define private void @set(i64* %context, i64 %index, i64 %value) {
  %address = call i64* @field(i64* %context, i64 %index)
  store i64 %value, i64* %address
  ret void
}

define private i64 @add(i64* %context, i64 %index, i64 %amount) {
  %old = call i64 @get(i64* %context, i64 %index)
  %new = add i64 %old, %amount
  call void @set(i64* %context, i64 %index, i64 %new)
  ret i64 %new
}

; Whether `extra` more live bytes stay within the limit. If not, the request is noted.
define private i1 @allowed(i64* %context, i64 %extra) {
  %live = call i64 @get(i64* %context, i64 2)
  %limit = call i64 @get(i64* %context, i64 5)
  %room = sub i64 %limit, %live
  %fits = icmp sle i64 %extra, %room
  br i1 %fits, label %yes, label %no
no:
  call void @set(i64* %context, i64 7, i64 %extra)
  ret i1 false
yes:
  ret i1 true
}

; Write the header, count the block unless it only holds a scalar, and return its data.
define private i64* @admit(i64* %context, i64* %block, i64 %size) {
  %failed = icmp eq i64* %block, null
  br i1 %failed, label %nothing, label %header
header:
  %epoch = call i64 @get(i64* %context, i64 4)
  call void @set(i64* %block, i64 0, i64 %size)
  call void @set(i64* %block, i64 1, i64 %epoch)
  %data = call i64* @field(i64* %block, i64 2)
  %counts = icmp sgt i64 %size, 16
  br i1 %counts, label %count, label %done
count:
  call i64 @add(i64* %context, i64 0, i64 1)
  call i64 @add(i64* %context, i64 1, i64 %size)
  %live = call i64 @add(i64* %context, i64 2, i64 %size)
  %peak = call i64 @get(i64* %context, i64 3)
  %record = icmp sgt i64 %live, %peak
  %highest = select i1 %record, i64 %live, i64 %peak
  call void @set(i64* %context, i64 3, i64 %highest)
  call void @set(i64* %context, i64 6, i64 1)
  br label %done
done:
  ret i64* %data
nothing:
  ret i64* null
}

; Take a block off the live bytes, if it was counted in this epoch.
define private void @release(i64* %context, i64* %block) {
  %size = call i64 @get(i64* %block, i64 0)
  %made = call i64 @get(i64* %block, i64 1)
  %epoch = call i64 @get(i64* %context, i64 4)
  %current = icmp eq i64 %made, %epoch
  %large = icmp sgt i64 %size, 16
  %counted = and i1 %current, %large
  br i1 %counted, label %subtract, label %done
subtract:
  %negative = sub i64 0, %size
  call i64 @add(i64* %context, i64 2, i64 %negative)
  call void @set(i64* %context, i64 6, i64 1)
  br label %done
done:
  ret void
}

define i64* @labkit_malloc(i64* %context, i64 %size) {
  %allowed = call i1 @allowed(i64* %context, i64 %size)
  br i1 %allowed, label %allocate, label %refuse
allocate:
  %underlying = call i64* @pointer(i64* %context, i64 8)
  %address = call i64 @get(i64* %context, i64 9)
  %malloc = inttoptr i64 %address to i64* (i64*, i64)*
  %total = add i64 %size, 16
  %block = call i64* %malloc(i64* %underlying, i64 %total)
  %data = call i64* @admit(i64* %context, i64* %block, i64 %size)
  ret i64* %data
refuse:
  ret i64* null
}

define i64* @labkit_calloc(i64* %context, i64 %count, i64 %each) {
  %size = mul i64 %count, %each
  %allowed = call i1 @allowed(i64* %context, i64 %size)
  br i1 %allowed, label %allocate, label %refuse
allocate:
  %underlying = call i64* @pointer(i64* %context, i64 8)
  %address = call i64 @get(i64* %context, i64 10)
  %calloc = inttoptr i64 %address to i64* (i64*, i64, i64)*
  %total = add i64 %size, 16
  %block = call i64* %calloc(i64* %underlying, i64 %total, i64 1)
  %data = call i64* @admit(i64* %context, i64* %block, i64 %size)
  ret i64* %data
refuse:
  ret i64* null
}

; Growing or shrinking counts as freeing one block and allocating another.
define i64* @labkit_realloc(i64* %context, i64* %old, i64 %size) {
  %fresh = icmp eq i64* %old, null
  br i1 %fresh, label %first, label %check
first:
  %new = call i64* @labkit_malloc(i64* %context, i64 %size)
  ret i64* %new
check:
  %header = call i64* @field(i64* %old, i64 -2)
  %before = call i64 @get(i64* %header, i64 0)
  %extra = sub i64 %size, %before
  %allowed = call i1 @allowed(i64* %context, i64 %extra)
  br i1 %allowed, label %resize, label %refuse
resize:
  %underlying = call i64* @pointer(i64* %context, i64 8)
  %address = call i64 @get(i64* %context, i64 11)
  %realloc = inttoptr i64 %address to i64* (i64*, i64*, i64)*
  %total = add i64 %size, 16
  %block = call i64* %realloc(i64* %underlying, i64* %header, i64 %total)
  %failed = icmp eq i64* %block, null
  br i1 %failed, label %refuse, label %moved
moved:
  call void @release(i64* %context, i64* %block)
  %data = call i64* @admit(i64* %context, i64* %block, i64 %size)
  ret i64* %data
refuse:
  ret i64* null
}

define void @labkit_free(i64* %context, i64* %data, i64 %ignored) {
  %nothing = icmp eq i64* %data, null
  br i1 %nothing, label %done, label %free
free:
  %block = call i64* @field(i64* %data, i64 -2)
  call void @release(i64* %context, i64* %block)
  %size = call i64 @get(i64* %block, i64 0)
  %total = add i64 %size, 16
  %underlying = call i64* @pointer(i64* %context, i64 8)
  %address = call i64 @get(i64* %context, i64 12)
  %release = inttoptr i64 %address to void (i64*, i64*, i64)*
  call void %release(i64* %underlying, i64* %block, i64 %total)
  br label %done
done:
  ret void
}

; The four below stand in for NumPy's default allocator. They add no header, so that either
; allocator can free the other's blocks, and they only count the requests.

define private void @tally(i64* %context, i64 %size) {
  %counts = icmp sgt i64 %size, 16
  %amount = zext i1 %counts to i64
  call i64 @add(i64* %context, i64 0, i64 %amount)
  ret void
}

define i64* @labkit_tally_malloc(i64* %context, i64 %size) {
  call void @tally(i64* %context, i64 %size)
  %underlying = call i64* @pointer(i64* %context, i64 8)
  %address = call i64 @get(i64* %context, i64 9)
  %malloc = inttoptr i64 %address to i64* (i64*, i64)*
  %block = call i64* %malloc(i64* %underlying, i64 %size)
  ret i64* %block
}

define i64* @labkit_tally_calloc(i64* %context, i64 %count, i64 %each) {
  %size = mul i64 %count, %each
  call void @tally(i64* %context, i64 %size)
  %underlying = call i64* @pointer(i64* %context, i64 8)
  %address = call i64 @get(i64* %context, i64 10)
  %calloc = inttoptr i64 %address to i64* (i64*, i64, i64)*
  %block = call i64* %calloc(i64* %underlying, i64 %count, i64 %each)
  ret i64* %block
}

define i64* @labkit_tally_realloc(i64* %context, i64* %old, i64 %size) {
  call void @tally(i64* %context, i64 %size)
  %underlying = call i64* @pointer(i64* %context, i64 8)
  %address = call i64 @get(i64* %context, i64 11)
  %realloc = inttoptr i64 %address to i64* (i64*, i64*, i64)*
  %block = call i64* %realloc(i64* %underlying, i64* %old, i64 %size)
  ret i64* %block
}

define void @labkit_tally_free(i64* %context, i64* %block, i64 %size) {
  %underlying = call i64* @pointer(i64* %context, i64 8)
  %address = call i64 @get(i64* %context, i64 12)
  %release = inttoptr i64 %address to void (i64*, i64*, i64)*
  call void %release(i64* %underlying, i64* %block, i64 %size)
  ret void
}
