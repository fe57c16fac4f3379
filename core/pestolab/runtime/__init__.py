"""What any numerical work needs: array types, the cache, threads and progress reports."""
