"""Training the pose classifier, on your own photos and clips or as it is shipped."""
